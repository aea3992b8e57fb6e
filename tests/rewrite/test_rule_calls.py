"""Rules on functions, operators, methods, inputs and outputs: the text a person would write."""

import json
import re
import textwrap

import pytest

from support import ROOT
from support.rule_checks import edited, rewritten

HEAD = """\
import torch
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.a = nn.Linear(2, 2 + 2)
        self.b = nn.Linear(4, 4)

    def forward(self, x, y):
"""

RELU = {"type": "nn.functional.relu"}
GELU = {"match": RELU, "replace": {"call": "nn.functional.gelu($0)"}}


def model(body):
    """It imports `F` only if it uses it, as it would after an edit."""
    head = HEAD if "F." in body else HEAD.replace("import torch.nn.functional as F\n", "")
    return head + textwrap.indent(body, " " * 8) + "\n"


def after(match, call):
    return {"match": match, "insert_after": {"call": call}}


def before(match, call, **more):
    return {"match": match, "insert_before": {"call": call, **more}}


def replace(match, call):
    return {"match": match, "replace": {"call": call}}


CASES = {
    "function": (GELU, "return F.relu(x, inplace=False)", "return F.gelu(x)"),
    "nested": (GELU, "return F.relu(F.relu(x) + 1)", "return F.gelu(F.gelu(x) + 1)"),
    "by keyword": (GELU, "return F.relu(input=x)", "return F.gelu(x)"),
    "local alias": (GELU, "act = F.relu\nreturn act(x)", "act = F.gelu\nreturn act(x)"),
    "comments stay": (
        GELU,
        "return F.relu(\n    x,  # the input\n    inplace=False,\n)",
        "return F.gelu(\n    x,  # the input\n)",
    ),
    "comments move up": (
        replace(RELU, "$0 * 2"),
        "return F.relu(  # one\n    x['#'],  # two\n)",
        "# one\n# two\nreturn x['#'] * 2",
    ),
    "a reader before the next statement's tanh": (
        after(RELU, "torch.tanh($0)"),
        "x = F.relu(x)\nz = -x\nx = torch.tanh(x)\nreturn x, z",
        "x = torch.tanh(F.relu(x))\nz = -x\nx = torch.tanh(x)\nreturn x, z",
    ),
    "precedence inside": (replace(RELU, "$0 * 2"), "return F.relu(x + y)", "return (x + y) * 2"),
    "precedence outside": (replace(RELU, "$0 + 2"), "return -F.relu(x)", "return -(x + 2)"),
    "operator": (
        replace({"type": "operator.add"}, "torch.add($0, $1)"),
        "return (x + y) * 2",
        "return torch.add(x, y) * 2",
    ),
    "augmented": (
        replace({"type": "operator.iadd"}, "$0 + $1"),
        "z = self.a(x)\nz += y if x else x\nreturn z",
        "z = self.a(x)\nz = z + (y if x else x)\nreturn z",
    ),
    "method": (
        replace({"type": ".view"}, "$0.reshape($args)"),
        "return (x + y).view(1, -1)",
        "return (x + y).reshape(1, -1)",
    ),
    "default argument": (
        replace({"type": "F.leaky_relu"}, "F.elu($0, $layer.negative_slope)"),
        "return F.leaky_relu(x) + F.leaky_relu(y, 0.2)",
        "return F.elu(x, 0.01) + F.elu(y, 0.2)",
    ),
    "args": (
        {"match": {"type": "F.dropout", "args": {"p": 0.5}}, "erase": True},
        "return F.dropout(x) + F.dropout(x, 0.5) + F.dropout(x, p=0.1)",
        "return x + x + F.dropout(x, p=0.1)",
    ),
    "erase drops the statement": (
        {"match": RELU, "erase": True},
        "x = F.relu(F.relu(x))\nz = F.relu(y)\n"
        "if z:\n    x = F.relu(x)\nif z():\n    x = F.relu(x)\nreturn x",
        "z = y\nif z():\n    pass\nreturn x",
    ),
    "set_args": (
        {"match": {"type": "F.dropout"}, "set_args": {"p": None, "training": "self.training"}},
        "return F.dropout(x, 0.1, True) + F.dropout(y, p=0.3)",
        "return F.dropout(x, training=self.training) + F.dropout(y, training=self.training)",
    ),
    "set_args takes numbers": (
        {"match": {"type": "F.dropout"}, "set_args": {"p": 0.25}},
        "return F.dropout(x, 0.1)",
        "return F.dropout(x, 0.25)",
    ),
    "arguments change places": (
        {"match": {"node": "clamp"}, "set_args": {"min": "-$layer.max", "max": "-$layer.min"}},
        "return torch.clamp(x, min=y, max=2)",
        "return torch.clamp(x, min=-2, max=-y)",
    ),
    "after an item's update": (
        after({"type": "operator.iadd"}, "torch.tanh($0)"),
        "x[0] += y\nreturn x",
        "x[0] += y\nx[0] = torch.tanh(x[0])\nreturn x",
    ),
    "after an input": (
        after({"node": "input_y"}, "$0 / 255"),
        '"""Doc."""\nreturn x + y',
        '"""Doc."""\ny = y / 255\nreturn x + y',
    ),
    "before an output": (
        before({"kind": "Output"}, "$0.float()"),
        "if x:\n    return x + y\nreturn y",
        "if x:\n    return (x + y).float()\nreturn y.float()",
    ),
    "before all": (
        before({"type": "torch.add"}, "$0.half()", index="all"),
        "return torch.add(x, y, alpha=2)",
        "return torch.add(x.half(), y.half(), alpha=2)",
    ),
    "after, twice used": (
        after(RELU, "$0 * torch.tanh($0)"),
        "x = F.relu(x)\nreturn x",
        "x = F.relu(x)\nx = x * torch.tanh(x)\nreturn x",
    ),
    "after its own kind": (
        after({"type": "operator.mul"}, "$0 * 2"),
        "return x * y",
        "return x * y * 2",
    ),
    "after a statement in place": (
        after({"type": ".relu_"}, "torch.tanh($0)"),
        "x.relu_()\nreturn x",
        "x.relu_()\nx = torch.tanh(x)\nreturn x",
    ),
    "hoists only what it needs": (
        replace(RELU, "$0 * torch.sigmoid($0)"),
        "return torch.cat([x, F.relu(self.a(y)), self.b(x)])",
        "a_var = self.a(y)\nreturn torch.cat([x, a_var * torch.sigmoid(a_var), self.b(x)])",
    ),
    "earlier node": (
        replace({"kind": "Output"}, "($0, $node.a)"),
        "x = self.a(x)\nx = self.b(x)\nreturn x",
        "x = self.a(x)\na_var = x\nx = self.b(x)\nreturn (x, a_var)",
    ),
    "earlier node, in a variable that the site rebinds": (
        after({"node": "b"}, "$0 * $0 + $node.a"),
        "x = self.a(x)\nx = self.b(x)\nreturn x",
        "x = self.a(x)\na_var = x\nx = self.b(x)\nx = x * x + a_var\nreturn x",
    ),
    "a template's own variable hides no input": (
        after({"node": "input_x"}, "[$0[x] for x in (0, 1)]"),
        "return x",
        "x = (lambda flowing: [flowing[x] for x in (0, 1)])(x)\nreturn x",
    ),
    "set_input": (
        {"match": {"node": "add"}, "set_input": {"index": 1, "node": "a"}},
        "z = self.a(x)\nreturn self.b(z) + y",
        "z = self.a(x)\nreturn self.b(z) + z",
    ),
    "chain": (
        replace({"chain": [{"type": "torch.exp"}, {"type": "torch.log"}]}, "torch.abs($0)"),
        "x = torch.exp(x)\nx = torch.log(x)\ny = torch.exp(y)\nreturn x + torch.log(y) + y",
        "x = torch.abs(x)\ny = torch.exp(y)\nreturn x + torch.log(y) + y",
    ),
    "chain in the other order": (
        replace({"chain": [{"attr": "a", "as": "p"}, {"attr": "b", "as": "q"}]}, "-$p($q($0))"),
        "return -self.b(self.a(x))",
        "return --self.a(self.b(x))",
    ),
    "another value is not the layer's argument": (
        after({"node": "b"}, "$0 / $layer.in_features"),
        "return self.b(x) / y",
        "return self.b(x) / 4 / y",
    ),
    "overlapping chains": (
        replace({"chain": [RELU, RELU]}, "torch.abs($0)"),
        "return F.relu(F.relu(F.relu(x)))",
        "return F.relu(torch.abs(x))",
    ),
    "chain that reads a later operand": (
        replace(
            {"chain": [{"type": "torch.exp"}, {"type": "torch.add", "as": "sum"}]},
            "torch.logaddexp($0, $sum.other)",
        ),
        "x = torch.exp(x)\nz = self.a(y)\nreturn torch.add(x, z)",
        "z = self.a(y)\nreturn torch.logaddexp(x, z)",
    ),
    "tree": (
        replace(
            {
                "type": "operator.add",
                "inputs": [{"type": "operator.mul", "inputs": [{"as": "p"}, {"as": "q"}]}, None],
            },
            "torch.addcmul($1, $p, $q)",
        ),
        "z = x * y\nreturn (z + 1) - (y + x)",
        "return torch.addcmul(1, x, y) - (y + x)",
    ),
}


@pytest.mark.parametrize(("rule", "body", "expected"), CASES.values(), ids=CASES)
def test_edit(graftd, rule, body, expected):
    settles = "$layer" not in str(rule.get("set_args"))
    assert edited(graftd, model(body), rule, settles=settles) == model(expected)


LEFT = {
    "discarded result": (GELU, "F.relu(x, inplace=True)\nreturn x", "in-place-effect"),
    "input read again": (GELU, "z = F.relu(x, True)\nreturn x + z", "in-place-effect"),
    "alias read again": (GELU, "z = x\nx = F.relu(x, True)\nreturn x + z", "in-place-effect"),
    "input read as it is rebound": (
        GELU,
        "z = F.relu(x, True)\nx = x + z\nreturn x",
        "in-place-effect",
    ),
    "input rebound only in a branch": (
        GELU,
        "z = F.relu(x, True)\nif y:\n    x = y\nreturn x + z",
        "in-place-effect",
    ),
    "input kept in a list": (
        GELU,
        "y.append(x)\nx = F.relu(x, True)\nreturn x",
        "in-place-effect",
    ),
    "input is an attribute's": (GELU, "z = y.data\nreturn F.relu(z, True)", "in-place-effect"),
    "an insert that the input's readers would miss": (
        after(RELU, "$0 * $0"),
        "z = F.relu(x, True)\nreturn x + z",
        "in-place-effect",
    ),
    "out": (
        replace({"type": "torch.add"}, "$0 - $1"),
        "torch.add(x, y, out=x)\nreturn x",
        "in-place-effect",
    ),
    "dropped binding": (GELU, "return F.relu(x, (z := False)), z", "call-not-edited"),
    "several results": (
        {"match": {"node": "a"}, "erase": True},
        "x, y = self.a(x)\nreturn x",
        "call-not-edited",
    ),
    "no input": (before({"kind": "CallCell"}, "-$0"), "return self.a()", "call-not-edited"),
    "run through its method": (
        after({"type": "nn.Linear", "function": "forward"}, "-$0"),
        "return self.a.forward(x)",
        "call-not-edited",
    ),
    "a link under a test": (
        replace({"chain": [{"type": "nn.Linear"}, RELU]}, "-$0"),
        "x = self.a(x)\nif y:\n    x = F.relu(x)\nreturn x",
        "undecided-match",
    ),
    "skipped parameter": (
        replace({"type": "F.conv2d"}, "max($0, $1, $2)"),
        "return F.conv2d(x, y, stride=2)",
        "call-not-edited",
    ),
    "returned to a caller": (after(RELU, "-$0"), "return F.relu", "call-not-edited"),
    "unpacked": (GELU, "return F.relu(*x)", "call-not-edited"),
    "slice": (
        replace({"type": "operator.getitem"}, "max($0, $1)"),
        "return x[1:]",
        "call-not-edited",
    ),
    "partial": (
        replace(RELU, "-F.elu($args)"),
        "import functools\nreturn functools.partial(F.relu, inplace=False)(x)",
        "call-not-edited",
    ),
    "no layer for a site that is left": (
        {"match": RELU, "insert_before": {"layer": "nn.Tanh()"}},
        "return F.relu(*x)",
        "call-not-edited",
    ),
    "computed name": (GELU, "return getattr(F, y)(x)", "undecided-match"),
    "f-string": (GELU, 'return f"{F.relu(x)=}"', "call-not-edited"),
    "handed on": (after(RELU, "-$0"), "return y(torch.vmap(F.relu))", "call-not-edited"),
    "either callee": (
        after(RELU, "-$0"),
        "return (F.relu if y else F.elu)(x)",
        "undecided-match",
    ),
    "unknown argument": (
        {"match": {"type": "F.dropout", "args": {"p": 0.5}}, "erase": True},
        "return F.dropout(x, y)",
        "undecided-match",
    ),
}


@pytest.mark.parametrize(("rule", "body", "code"), LEFT.values(), ids=LEFT)
def test_site_is_left_with_a_warning(graftd, rule, body, code):
    reply = rewritten(graftd, model(body), rule, warnings=[code])
    assert not reply["changed"]
    assert reply["diagnostics"][0]["line"] > model(body).partition("y):\n")[0].count("\n") + 1


def test_a_new_result_that_is_mutated_warns(graftd):
    source = model("z = F.relu(x)\nz += y\nreturn z")
    assert "F.gelu" in edited(graftd, source, GELU)  # its backward pass reads only the input
    tanh = replace(RELU, "torch.tanh($0)")
    assert "torch.tanh" in edited(graftd, source, tanh, warnings=["result-mutated"])


ERASE = {"match": {"type": "F.dropout"}, "erase": True}
SHARED_MEMORY = {
    "input": (ERASE, "z = F.dropout(x)\nx.mul_(2)\nreturn z + x"),
    "view": (ERASE, "z = F.dropout(x)\nz.view(-1).mul_(2)\nreturn z + x"),
    "after a branch": (ERASE, "z = F.dropout(x)\nif y:\n    z = -z\nz += 1\nreturn z + x"),
    "flag": ({"match": RELU, "set_args": {"inplace": True}}, "z = F.relu(x)\nreturn z + x"),
    "method": (replace(RELU, "$0.relu_()"), "z = x\nx = F.relu(x)\nreturn z + x"),
}


@pytest.mark.parametrize(("rule", "body"), SHARED_MEMORY.values(), ids=SHARED_MEMORY)
def test_an_edit_that_makes_two_values_one_warns(graftd, rule, body):
    assert rewritten(graftd, model(body), rule, warnings=["result-mutated"])["changed"]
    rewritten(graftd, model("return F.relu(F.dropout(-x))"), rule)


def test_a_chain_does_not_pass_through_a_global(graftd):
    rule = {"match": {"chain": [{"type": "torch.exp"}, RELU]}, "erase": True}
    body = "z = torch.exp(x)\nreturn F.relu(z)"
    assert rewritten(graftd, model(body), rule)["changed"]
    assert not rewritten(graftd, model(f"global z\n{body}"), rule)["changed"]


def test_a_new_tuple_warns_of_the_annotation(graftd):
    source = model("return x").replace("x, y):", "x, y) -> torch.Tensor:")
    edited(graftd, source, replace({"kind": "Output"}, "($0, 1)"), warnings=["stale-annotation"])


@pytest.mark.parametrize("style", ["patch", "flat"])
@pytest.mark.parametrize(
    ("rule", "body"),
    [
        (after({"kind": "Input"}, "$0.float() if torch.is_tensor($0) else $0"), "return x + y"),
        (after({"type": ".append"}, "$0 + $0"), "try:\n    y.append(x)\nfinally:\n    print(y)"),
        (before(RELU, "$0 - $0.abs()"), "z = F.relu(x)\nreturn z, (x := y)"),
    ],
)
def test_an_insert_that_reads_its_value_twice_settles(graftd, rule, body, style):
    assert rewritten(graftd, model(body), rule, style=style)["changed"]


@pytest.mark.parametrize("separator", ["; ", "\n    "])
def test_an_insert_follows_the_store_of_an_augmented_item(graftd, separator):
    scope = {}
    source = f"def forward(x):\n    x[0] += abs(x[1]){separator}return x\n"
    exec(edited(graftd, source, after({"type": ["operator.iadd", "abs"]}, "$0 * $0")), scope)
    assert scope["forward"]([1, -2]) == [25, -2]


def test_a_result_that_is_changed_in_place_is_not_added_twice(graftd):
    source = model("x.mul_(2)\nreturn F.relu(y)")
    edited(graftd, source, after(RELU, "$0 + $node.input_x"), warnings=["result-mutated"])


def test_a_kind_does_not_match_super(graftd):
    rule = after({"kind": "CallFunction"}, "-$0")
    assert edited(graftd, model("return super().step(x)"), rule) == model("return -super().step(x)")


def test_an_erased_statement_takes_its_semicolon(graftd):
    assert edited(graftd, model("x = F.dropout(x); return x"), ERASE) == model("return x")


def test_a_lambda_warns_that_it_may_not_script(graftd):
    rule = replace(RELU, "$0 * $0")
    code = edited(graftd, model("return y and F.relu(self.a(x))"), rule, warnings=["needs-lambda"])
    assert code == model("return y and (lambda value: value * value)(self.a(x))")


def test_a_layers_arguments_change_places(graftd):
    swap = {"in_features": "$layer.out_features", "out_features": "$layer.in_features"}
    rule = {"match": {"node": "a"}, "set_args": swap}
    assert "nn.Linear(2 + 2, 2)" in edited(graftd, model("return self.a(x)"), rule, settles=False)


def test_an_optional_layer_is_edited_where_it_is_built(graftd):
    source = model("return x if self.b is None else self.b(x)").replace(
        "self.b = ", "self.b = None\n        if self.training:\n            self.b = "
    )
    code = edited(graftd, source, {"match": {"node": "b"}, "set_args": {"out_features": "8"}})
    assert code == source.replace("Linear(4, 4)", "Linear(4, 8)")


def test_a_local_does_not_capture_a_builtin(graftd):
    scope = {}
    source = "def forward(x, max):\n    return x\n"
    exec(edited(graftd, source, before({"kind": "Output"}, "max($0, 0)")), scope)
    assert scope["forward"](-1, None) == 0


def test_stacked_inserts_settle(graftd):
    rules = [after(RELU, "torch.tanh($0)"), after(RELU, "-$0")]
    rules += [before(RELU, "$0.half()"), before(RELU, "$0.abs()")]
    code = edited(graftd, model("return F.relu(x)"), *rules)
    assert code == model("return torch.tanh(-F.relu(x.half().abs()))")


def test_a_site_that_has_the_form_counts(graftd):
    source = model("return torch.tanh(F.relu(x)) + F.relu(y)")
    assert rewritten(graftd, source, after(RELU, "torch.tanh($0)"))["rules"][0]["matches"] == 2


def test_names_and_positions_are_those_of_the_source_as_sent(graftd):
    source = model("x = F.relu(x)\nx = F.relu(x) + y\nreturn F.relu(x)")
    reply = rewritten(
        graftd,
        source,
        {"match": {"node": "relu"}, "erase": True},
        replace({"node": "relu_1"}, "F.elu($0) * 2"),
        after({"node": "relu_1"}, "F.relu($0)"),
        after({"node": "add"}, "-$0"),
        replace({"node": "relu_2"}, "F.selu($0)"),
        settles=False,
    )
    assert reply["code"] == model("x = -(F.relu(F.elu(x) * 2) + y)\nreturn F.selu(x)")
    sites = [(site["line"], site["column"]) for rule in reply["rules"] for site in rule["sites"]]
    assert sites == [(13, 13), (14, 13), (14, 13), (14, 13), (15, 16)]


def test_operators_are_sought_in_the_forward_pass_only(graftd):
    helpers = "\n\ndef used(x):\n    return x + 1\n\n\ndef unused(x):\n    return x + 1\n"
    rule = replace({"type": "operator.add"}, "torch.add($args)")
    code = edited(graftd, model("return used(x)") + helpers, rule)
    assert code == model("return used(x)") + helpers.replace("x + 1", "torch.add(x, 1)", 1)


def test_functions_are_sought_everywhere(graftd):
    source = "import torch.nn.functional as F\nACTS = {'relu': lambda x: F.relu(x, False)}\n"
    assert "lambda x: F.gelu(x)}" in edited(graftd, source, GELU)


def test_class_function_and_file_narrow_a_match(graftd):
    files = {"a.py": model("return F.relu(x)"), "b.py": model("return F.relu(x)")}

    def changed(**keys):
        reply = graftd.rewrite(files, rules=[{**GELU, "match": {**RELU, **keys}}])
        return sorted(reply["files"])

    assert changed(file="b*") == ["b.py"]
    assert changed(function=["for*", "x"], **{"class": "N?t"}) == ["a.py", "b.py"]
    assert changed(function="other") == changed(**{"class": "Other"}) == []


def test_each_file_reads_a_rule_in_its_own_framework(graftd):
    files = {
        "t.py": "from torch import nn\nact = nn.ReLU(True)\n",
        "m.py": "import mindspore.nn as cells\nact = cells.ReLU()\n",
    }
    rule = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
    reply = graftd.rewrite(files, rules=[rule])
    assert reply["files"] == {
        "t.py": "from torch import nn\nact = nn.GELU()\n",
        "m.py": "import mindspore.nn as cells\nact = cells.GELU()\n",
    }
    assert reply["rules"][0]["matches"] == 2


def test_context_files_are_only_read(graftd):
    files = {
        "net.py": "from common import F\n\ndef run(x):\n    return F.relu(x)\n",
        "common.py": "import torch.nn.functional as F\n\ndef run(x):\n    return F.relu(x)\n",
        "broken.py": "from torch.nn.functional import relu\ndef",
    }
    reply = graftd.rewrite(files, rules=[GELU], context=["common.py", "broken.py"])
    assert reply["files"] == {"net.py": files["net.py"].replace("relu", "gelu")}
    assert reply["rules"][0]["matches"] == 1
    assert [each["code"] for each in reply["diagnostics"]] == ["context-skipped"]


def test_the_manuals_examples(graftd):
    manual = (ROOT / "docs" / "rules.md").read_text()
    rows = re.findall(r"^\| `(\{\"match.*)` \| `(.*)` \| `(.*)` \|$", manual, re.MULTILINE)
    assert len(rows) >= 9
    for rule, old, new in rows:
        result = edited(graftd, model(f"return {old}"), json.loads(rule))
        assert result.partition("class Net")[2] == model(f"return {new}").partition("class Net")[2]
