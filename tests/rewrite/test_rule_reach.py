"""A rule edits all that the forward pass runs, or says what it leaves."""

import textwrap

import pytest

from support.rule_checks import edited, rewritten

SUBTRACT = {"match": {"type": "operator.add"}, "replace": {"call": "$0 - $1"}}
GELU = {"match": {"type": "F.relu"}, "replace": {"call": "F.gelu($0)"}}
PRODUCT = {"type": "operator.mul", "inputs": [{"as": "a"}, {"as": "b"}]}
FUSE = {
    "match": {"type": "operator.add", "inputs": [PRODUCT]},
    "replace": {"call": "torch.addcmul($1, $a, $b)"},
}


def model(body, built="None", rest=""):
    return f"""\
import torch
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.fc = nn.Linear(width, width + 2)
        self.held = {built}

    def forward(self, x, y):
{textwrap.indent(body, " " * 8)}
{rest}
"""


STEP = "    def step(self, t):\n        return t + 1\n"
REACHED = {
    "held lambda": model("return self.held(x)", built="lambda t: t + 1"),
    "module's lambda": model("return step(x)", rest="step = lambda t: t + 1"),
    "method handed on": model("return y(self.step, x)", rest=STEP),
    "function handed on": model("return map(step, x)", rest="def step(t):\n    return t + 1"),
    "property": model(
        "return self.bias", rest="    @property\n    def bias(self):\n        return self.held + 1"
    ),
    "overridden": model("return self.step(x)", rest=f"{STEP}class Other(Net):\n{STEP}"),
}


@pytest.mark.parametrize("source", REACHED.values(), ids=REACHED)
def test_operators_are_edited_in_all_that_the_pass_runs(graftd, source):
    assert edited(graftd, source, SUBTRACT) == source.replace("+ 1", "- 1")


NO_NODE = [
    ("operator.add", 'return f"{x + y=}"'),
    ("operator.add", 'return f"{x:{y + 1}}"'),
    (".item", "return f\"{f'{x.item()}'} and {y}\""),
    ("F.relu", 'return f"{F.relu(x) = }"'),
    ("F.relu", "def inner(t=F.relu(x)): pass"),
    ("torch.compile", "@torch.compile(dynamic=True)\ndef inner(): pass"),
    ("torch.autocast", "with torch.autocast('cpu'): pass"),
    ("operator.lt", "return 0 < x < y"),
    ("operator.contains", "return x not in y"),
    ("operator.getitem", "x[0] *= 2"),
    ("operator.setitem", "x[0] = y"),
    ("operator.delitem", "del x[0]"),
    (".view", "return torch.Tensor.view(x, -1)"),
]


@pytest.mark.parametrize(("kind", "body"), NO_NODE)
def test_an_operation_with_no_node_warns_and_can_be_forbidden(graftd, kind, body):
    match = {"type": kind}
    reply = rewritten(
        graftd, model(body), {"match": match, "erase": True}, warnings=["call-not-edited"]
    )
    assert [each["line"] for each in reply["diagnostics"]] == [13]
    assert not reply["changed"]
    refusal = graftd.rewrite(model(body), rules=[{"match": match, "forbid": "no"}], status=422)
    assert [each["code"] for each in refusal["diagnostics"]] == ["forbidden"]


def test_an_f_string_with_no_match_is_quiet(graftd):
    assert not rewritten(graftd, model('return f"{x * y} + {x.sum()}"'), SUBTRACT)["changed"]


@pytest.mark.parametrize("kind", ["F.relu", "F.elu"])
def test_a_base_class_may_be_built_on_its_own(graftd, kind):
    other = (
        "class Other(Net):\n    def __init__(self):\n"
        "        super().__init__(1)\n        self.held = F.elu"
    )
    source = model("return self.held(x)", built="F.relu", rest=other)
    rule = {"match": {"type": kind}, "insert_after": {"call": "-$0"}}
    assert not rewritten(graftd, source, rule, warnings=["undecided-match"])["changed"]


@pytest.mark.parametrize(
    "body",
    [
        "z = F.relu(x, inplace=y)\nreturn z + x",
        "return F.relu(x, y) + x",
        "flat = x.view(-1)\nx = F.relu(x, True)\nreturn x, flat",
        "row = x[0]\nrow = F.relu(row, True)\nreturn x",
    ],
)
def test_an_indirect_in_place_effect_is_kept(graftd, body):
    assert not rewritten(graftd, model(body), GELU, warnings=["in-place-effect"])["changed"]


@pytest.mark.parametrize(
    "body",
    [
        "if y:\n    x = F.relu(x, inplace=y)\nreturn x",
        "if y:\n    return F.relu(x, inplace=y)\nreturn x",
        "if y:\n    z = F.relu(x, inplace=y)\nelse:\n    z = x\nreturn z",
        "z = F.relu(x.flatten(1), True)\nreturn z.view(x.shape)",
    ],
)
def test_an_in_place_effect_that_nothing_reads_may_go(graftd, body):
    assert "F.gelu" in edited(graftd, model(body), GELU)


@pytest.mark.parametrize(
    "body",
    [
        "product = x * y\nx.sub_(1)\nreturn product + x",
        "return x * y + x.sub_(1)",
        "product = x * y\nfor z in y:\n    total = product + z\n    x[0] = total",
    ],
)
def test_a_pattern_does_not_read_an_operand_after_it_changed(graftd, body):
    assert not rewritten(graftd, model(body), FUSE, warnings=["call-not-edited"])["changed"]


OWN_CODE = """\
import torch
import torch.nn.functional as F


def inner(t):
    return F.relu(t)


def outer(t):
    return inner(t)


class Act(torch.nn.Module):
    def forward(self, t):
        return outer(t)


class Step(torch.autograd.Function):
    @staticmethod
    def forward(ctx, t):
        return inner(t)
"""


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize(
    "action",
    [{"call": "inner($0)"}, {"call": "outer($0)"}, {"call": "Step.apply($0)"}, {"layer": "Act()"}],
    ids=str,
)
def test_a_rule_leaves_the_code_that_its_template_runs(graftd, action, is_imported):
    rule = {"match": {"type": "F.relu"}, "replace": action}
    files = {"net.py": model("return F.relu(x)", rest="" if is_imported else OWN_CODE)}
    if is_imported:
        files["own.py"] = OWN_CODE
        rule["imports"] = ["from own import Act, Step, inner, outer"]
    reply = graftd.rewrite(files, rules=[rule], strict=True)
    assert [each["code"] for each in reply["diagnostics"]] == ["template-code"]
    files |= reply["files"]
    assert (
        "".join(files.values()).count("F.relu(") == "".join(files.values()).count("F.relu(t)") == 1
    )
    assert not graftd.rewrite(files, rules=[rule])["changed"]


def test_a_rule_leaves_the_method_that_its_template_calls(graftd):
    rule = {"match": {"type": "operator.add"}, "replace": {"call": "self.step($0)"}}
    code = edited(graftd, model("return x + 1", rest=STEP), rule, warnings=[], settles=False)
    assert edited(graftd, code, rule, warnings=["template-code"]) == code
