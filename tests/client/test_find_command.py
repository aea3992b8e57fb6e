"""`graft find`."""

import json

BLOCKS = """\
import torch


def block(width, act):
    return torch.nn.Sequential(torch.nn.Linear(width, 4), act())


def swish(x):
    return x.sigmoid() * x
"""
NET = """\
from torch import nn

from blocks import block


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = block(8, nn.ReLU)
"""
FILES = {"blocks.py": BLOCKS, "net.py": NET}


def test_a_layer_is_listed_where_it_is_named_built_and_held(project, graft_command):
    project(FILES)
    found = graft_command("find", "nn.ReLU")
    assert found.stdout == "net.py:9:30: torch.nn.ReLU() in Net.body, built at blocks.py:5:59\n"
    assert found.stderr == "1 site\n"


def test_json_has_the_arguments_that_reach_the_layer(project, graft_command):
    project(FILES)
    (site,) = json.loads(graft_command("find", "nn.Lin*", "--format", "json").stdout)
    assert (site["file"], site["class"], site["attr"]) == ("blocks.py", "Net", "body")
    assert site["args"] == {"in_features": "8", "out_features": "4"}


def test_a_pattern_is_listed_with_its_holes(project, graft_command):
    project(FILES)
    found = graft_command("find", "$t * torch.sigmoid($t)")
    assert found.stdout == "blocks.py:9:12: operator.mul(t=x) in swish\n"


def test_a_list_that_may_be_incomplete_fails(project, graft_command):
    project(
        {"net.py": NET.replace("block(8, nn.ReLU)", "getattr(nn, input())()"), "blocks.py": BLOCKS}
    )
    assert "undecided-match" in graft_command("find", "nn.ReLU", status=1).stderr


def test_a_misspelt_type_names_the_nearest(project, graft_command):
    project(FILES)
    assert "`nn.ReLU`" in graft_command("find", "nn.RelU", status=2).stderr
