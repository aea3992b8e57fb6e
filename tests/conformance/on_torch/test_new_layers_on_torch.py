"""A rule at a call builds its layer where every instance has it in time, or says why it cannot."""

import textwrap

import pytest
import torch
from torch import nn

from support.rule_checks import codes, edited, imported

X = torch.linspace(-2, 2, 12).reshape(3, 4)
WHEN_BUILT = "return self.fc(x) if self.on else x"


def model(built, body=WHEN_BUILT, rest=""):
    return f"""\
import torch
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    def __init__(self, on=True, width=4):
        super().__init__()
        self.on, self.width = on, width
{textwrap.indent(built, " " * 8)}

    def forward(self, x):
{textwrap.indent(body, " " * 8)}

{rest}
"""


MAKE = "    def make(self):\n        self.fc = nn.Linear(self.width, self.width)\n"
LINEAR = "self.fc = nn.Linear(width, width)"
BUILT = {
    "optional": model(f"{LINEAR} if on else None"),
    "in branches": model(f"if width == 1:\n    {LINEAR}\nelif on:\n    {LINEAR}"),
    "in a helper": model("self.make()", rest=MAKE),
    "in a helper, sometimes": model("if on:\n    self.make()", rest=MAKE),
    "by name": model("self.add_module('fc', nn.Linear(width, width))"),
    "run by the constructor": model(
        f"{LINEAR}\nself.shape = self(torch.ones(1, width)).shape\nself.head = nn.Linear(1, 1)"
    ),
}
NORM = {"match": {"node": "fc"}, "insert_after": {"layer": "nn.LayerNorm($layer.out_features)"}}


@pytest.mark.parametrize("source", BUILT.values(), ids=BUILT)
def test_a_new_layer_reads_one_that_is_there(graftd, tmp_path, source):
    module = imported(edited(graftd, source, NORM, warnings=["checkpoint-keys-change"]), tmp_path)
    net = module.Net()
    torch.testing.assert_close(net(X), nn.LayerNorm(4)(net.fc(X)))
    assert module.Net(on=False)(X) is X


def test_a_layer_for_a_function_precedes_a_trial_run(graftd, tmp_path):
    source = model(
        "self.fc = nn.Linear(self.features(torch.ones(width)).numel(), 2)",
        "return self.features(x)",
        "    def features(self, x):\n        return F.adaptive_avg_pool1d(x[None], self.width)",
    )
    rule = {
        "match": {"type": "F.adaptive_avg_pool1d"},
        "replace": {"layer": "nn.AdaptiveMaxPool1d($layer.output_size)"},
    }
    net = imported(edited(graftd, source, rule), tmp_path).Net(width=1)
    torch.testing.assert_close(net(X).flatten(), X.amax(1))


@pytest.mark.parametrize(
    ("action", "layer"),
    [
        ({"set_args": {"bias": False}}, "nn.Linear(width, width, bias=False)"),
        ({"replace": {"layer": "nn.PReLU($layer.in_features)"}}, "nn.PReLU(width)"),
    ],
)
def test_an_optional_layer_is_edited_in_its_branch(graftd, action, layer):
    rule = {"match": {"node": "fc"}, **action}
    code = edited(graftd, BUILT["optional"], rule, warnings=["checkpoint-keys-change"])
    assert code == model(f"self.fc = {layer} if on else None")


def subclass(*lines):
    return "class Sub(Net):\n    def __init__(self):\n" + "".join(f"        {s}\n" for s in lines)


TANH = {"match": {"type": "F.relu"}, "replace": {"layer": "nn.Tanh()"}}
LEFT = {
    "built later": (model("self.fc = None", rest=MAKE), NORM),
    "built again by a subclass": (
        model(LINEAR, rest=subclass("super().__init__()", "self.fc = nn.Linear(4, 2)")),
        NORM,
    ),
    "a subclass skips the constructor": (
        model(LINEAR, "return F.relu(x)", subclass("nn.Module.__init__(self)")),
        TANH,
    ),
    "every child is run": (
        model(LINEAR, "for layer in self.children():\n    x = layer(x)\nreturn F.relu(x)"),
        TANH,
    ),
    "class method": (
        model(LINEAR, rest="    @classmethod\n    def act(cls, x):\n        return F.relu(x)"),
        TANH,
    ),
    "dataclass": (
        model(LINEAR, rest="@dataclass\nclass Step:\n    def act(self, x): return F.relu(x)"),
        TANH,
    ),
    "one layer for many": (
        model(
            "self.fcs = nn.ModuleList(nn.Linear(4, 4) for _ in range(width))",
            "for fc in self.fcs:\n    x = fc(x)\nreturn x",
        ),
        {"match": {"node": "fc"}, "replace": {"layer": "nn.Linear(4, 4, bias=False)"}},
    ),
}


@pytest.mark.parametrize(("source", "rule"), LEFT.values(), ids=LEFT)
def test_a_site_that_no_new_layer_can_serve_is_left(graftd, source, rule):
    reply = graftd.rewrite(source, rules=[rule])
    assert (codes(reply), reply["changed"]) == (["call-not-edited"], False)


def test_a_chain_is_built_in_the_branch_that_has_its_links(graftd, tmp_path):
    source = model(
        f"if on:\n    {LINEAR}\n    self.act = nn.Tanh()\nelse:\n    self.fc = None",
        "return x if self.fc is None else self.act(self.fc(x))",
    )
    chain = [{"type": "nn.Linear", "as": "fc"}, {"type": "nn.Tanh"}]
    rule = {"match": {"chain": chain}, "replace": {"layer": "nn.Sequential($fc, nn.ELU())"}}
    module = imported(edited(graftd, source, rule, warnings=["checkpoint-keys-change"]), tmp_path)
    net = module.Net()
    torch.testing.assert_close(net(X), nn.ELU()(net.fc(X)))
    assert module.Net(on=False)(X) is X
