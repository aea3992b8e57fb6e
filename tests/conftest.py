from pathlib import Path

import pytest

from support.server import Server


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the long cases, marked full")
    parser.addoption("--update", action="store_true", help="write what rewrite/cases expect")
    parser.addoption("--data", type=Path, help="the folder that holds the p2p-31 data set")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def graftd():
    with Server("--workers", "2") as server:
        yield server
