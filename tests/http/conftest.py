import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.server import Server


@pytest.fixture
def start():
    """Starts servers, with one worker unless the flags say otherwise, and closes them."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **more: stack.enter_context(Server("--workers", "1", *flags, **more))


@pytest.fixture
def background():
    with ThreadPoolExecutor(64) as executor:
        yield executor.submit
