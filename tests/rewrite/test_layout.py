"""A folder of the compilers includes only the folders that come before it."""

import re

import pytest

from support import ROOT


@pytest.mark.parametrize("parent", ["compiler", "compiler/rewrite"])
def test_includes_follow_the_order_of_the_folders(parent):
    order = re.findall(r"^subdir\('(\w+)'\)", (ROOT / parent / "meson.build").read_text(), re.M)
    assert set(order) == {path.name for path in (ROOT / parent).iterdir() if path.is_dir()}
    backward = [
        f"{path.relative_to(ROOT)} includes {included}/"
        for place, folder in enumerate(order)
        for path in (ROOT / parent / folder).rglob("*.[ch]")
        for included in re.findall(rf'#include "{parent}/(\w+)/', path.read_text())
        if order.index(included) > place
    ]
    assert not backward
