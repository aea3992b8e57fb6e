"""`graft graph`."""

import json
from pathlib import Path

from samples import MODEL


def test_graph_in_each_format(project, graft_command):
    project({"net.py": MODEL})
    table = graft_command("graph", "net.py").stdout
    assert table.index("torch.nn.Linear") < table.index("torch.nn.ReLU")
    assert "digraph" in graft_command("graph", "net.py", "--format", "dot").stdout
    (graph,) = json.loads(graft_command("graph", "net.py", "--format", "json").stdout)
    assert [node["name"] for node in graph["nodes"]] == ["input_x", "fc", "act", "return"]
    graft_command("graph", "net.py", "-o", "net.svg")
    assert Path("net.svg").read_text().count('class="edge"') == 3
    assert "write .svg" in graft_command("graph", "net.py", "-o", "net.png", status=2).stderr


def test_graph_says_when_there_is_nothing_to_draw(project, graft_command):
    project({"net.py": "from torch import nn\n"})
    assert "no function to graph" in graft_command("graph", "net.py", status=2).stderr
