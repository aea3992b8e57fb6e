import pytest

import graft

pytestmark = pytest.mark.usefixtures("served")

MODEL = """\
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()  # <script>

    def forward(self, x):
        return self.act(x)
"""
SWAP = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}


def test_text_a_dict_and_a_path_give_one_result(project):
    folder = project({"net.py": MODEL, "rules.json": str([SWAP]).replace("'", '"')})
    for source, rules in ((MODEL, SWAP), ({"a.py": MODEL}, [SWAP]), ("net.py", "rules.json")):
        result = graft.rewrite(source, rules)
        assert result.code == MODEL.replace("ReLU", "GELU")
        assert (result.changed, result.rules[0]["matches"]) == (True, 1)
    assert (folder / "net.py").read_text() == MODEL


def test_the_result_shows_a_coloured_diff_and_a_drawing():
    page = graft.rewrite(MODEL, SWAP)._repr_html_()
    assert 'background:#2ea04333">+        self.act = nn.GELU()  # &lt;script&gt;' in page
    assert "data:image/svg+xml" in page


def test_without_graphviz_the_graph_is_a_table(monkeypatch):
    monkeypatch.setenv("PATH", "")
    page = graft.rewrite(MODEL, SWAP)._repr_html_()
    assert "torch.nn.GELU" in page
    assert "needs Graphviz" in page


def test_warnings_and_errors_reach_the_caller():
    with pytest.warns(graft.GraftWarning):
        graft.rewrite(MODEL.replace("self.act(x)", "isinstance(self.act, nn.ReLU)"), SWAP)
    with pytest.raises(graft.CompileError, match=r"(?s)model.py:7:20.*no ReLU.*\^\^"):
        graft.rewrite(MODEL, {"match": {"type": "nn.ReLU"}, "forbid": "no ReLU"})
    with pytest.raises(graft.InputError, match="style"):
        graft.rewrite(MODEL, SWAP, stile="flat")
