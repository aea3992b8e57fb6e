"""A faulty rule gets a message that names the rule and the nearest valid choice."""

import pytest

from support.rule_checks import codes

SOURCE = """\
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 1, 3)
        self.drop = nn.Dropout2d()

    def forward(self, x):
        if self.training:
            y = self.drop(x)
        x = self.conv(x)
        return F.relu(x)
"""

RELU = {"type": "nn.functional.relu"}
FINE = {"match": {"type": "nn.ELU"}, "erase": True}


def call(template, match=RELU, action="replace"):
    return {"match": match, action: {"call": template}}


MALFORMED = [
    ({"match": RELU, "replce": {}}, ["replce", "replace"]),
    ({"match": {"tpye": "x"}, "erase": True}, ["tpye", "type"]),
    ({"match": {"kind": "Outptu"}, "erase": True}, ["Outptu", "Output"]),
    ({"match": RELU}, ["needs an action"]),
    ({"erase": True}, ["needs a `match`"]),
    ({"match": {}, "erase": True}, ["needs one of"]),
    ({"match": {"type": []}, "erase": True}, ["empty"]),
    ({"match": RELU, "erase": True, "forbid": "no"}, ["erase", "forbid"]),
    ({"match": RELU, "erase": False}, ["only be true"]),
    ({"match": RELU, "replace": {}}, ["`layer`, `call`"]),
    ({"match": RELU, "replace": {"layer": "A()", "name": "a b"}}, ["Python name"]),
    ({"match": RELU, "insert_after": {"call": "$0", "index": 1}}, ["index"]),
    ({"match": RELU, "insert_before": {"call": "$0", "index": -1}}, ["whole number"]),
    ({"match": RELU, "set_args": {"a=1, b": "2"}}, ["not a parameter"]),
    ({"match": RELU, "set_input": {"index": 0}}, ["needs a `node`"]),
    ({"match": {"chain": [RELU], "type": "x"}, "erase": True}, ["belongs in a link"]),
    ({"match": {"chain": [{"chain": [RELU]}]}, "erase": True}, ["whole match"]),
    ({**FINE, "expect": {"min": 2, "max": 1}}, ["less than"]),
    (call("F.gelu($0"), ["not one Python expression"]),
    ({"match": RELU, "replace": {"layer": "nn.GELU"}}, ["`nn.GELU()`"]),
    ({"match": RELU, "replace": {"layer": "nn.ELU(alfa=2)"}}, ["alfa", "alpha"]),
    (call("nn.GELU()", {"type": "nn.Dropout2d"}), ["use `layer`"]),
    (call("nn.functional.gelu"), ["never calls", "gelu($0)"]),
    (call("x = 1"), ["not one Python expression"]),
    (call("f($0); g()"), ["not one Python expression"]),
    (call("f($0)\ng()"), ["not one Python expression"]),
    (call(""), ["not one Python expression"]),
    (call("(y := $0)"), [":="]),
    (call("a.$0"), ["must start a placeholder"]),
    (call("{$args}"), ["among a call's arguments"]),
    (call("f($calee)"), ["$calee", "$callee"]),
    (call("f()", action="insert_after"), ["never uses `$0`"]),
    (call("$new($0)"), ["$new", "`layer`"]),
    (call("$0 + $1", action="insert_after"), ["$1", "only `$0`"]),
    ({"match": RELU, "replace": {"layer": "A($0)"}}, ["$0", "`call`"]),
    ({"match": RELU, "replace": {"layer": "A()", "call": "$0"}}, ["$new"]),
    (call("f($cnov)", {"chain": [{"type": "nn.Conv2d", "as": "conv"}, RELU]}), ["$cnov", "$conv"]),
    (call("nn.functional.gleu($0)"), ["gleu", "nn.functional."]),
    ({"match": {"type": "nn.RelU"}, "erase": True}, ["nn.RelU", "`nn.ReLU`"]),
    ({"match": RELU, "replace": {"layer": "nn.Gelu()"}}, ["nn.Gelu", "`nn.GELU`"]),
    ({"match": {"type": "nn.Conf*"}, "erase": True}, ["nn.Conf*"]),
    ({"match": {"type": "torch.nn"}, "erase": True}, ["names no class"]),
    ({"match": {"type": "operator.ad"}, "erase": True}, ["`operator.add`"]),
    ({"match": {"type": "nn.Conv2d", "args": {"kernel": 3}}, "erase": True}, ["kernel_size"]),
    ({**FINE, "imports": ["quant"]}, ["not one import"]),
    ({**FINE, "imports": ["import a; b()"]}, ["not one import"]),
]


@pytest.mark.parametrize(("rule", "words"), MALFORMED, ids=[str(rule) for rule, _ in MALFORMED])
def test_malformed_rule(graftd, rule, words):
    problem = graftd.rewrite(SOURCE, rules=[FINE, rule], status=400)
    messages = [problem["detail"], *(each["message"] for each in problem.get("diagnostics", []))]
    assert any(all(word in text for word in ["rules[1]", *words]) for text in messages), messages


UNFIT = [
    (call("f($0, $1)"), "unbound-placeholder", ["$1", "`$0`"]),
    (call("f($layer)"), "unbound-placeholder", ["$layer", "$callee"]),
    (call("f($layer.inplce)"), "unbound-placeholder", ["$layer.inplace"]),
    (call("f($layer.strid)", {"node": "conv"}), "unbound-placeholder", ["$layer.stride"]),
    ({"match": {"node": "cnv"}, "erase": True}, "unknown-node", ["cnv", "`conv`"]),
    (call("$0 + $node.cnv"), "unknown-node", ["cnv", "`conv`"]),
    (call("$0 + $node.drop"), "node-not-available", ["branch"]),
    (call("$0 + $node.relu", {"node": "conv"}), "node-not-available", ["earlier"]),
    ({"match": RELU, "set_args": {"inplce": "True"}}, "unknown-argument", ["`inplace`"]),
    ({"match": RELU, "set_input": {"index": 3, "node": "conv"}}, "no-such-input", ["3"]),
    ({"match": {"kind": "Output"}, "erase": True}, "impossible-action", ["return"]),
    (call("-$0", {"kind": "Output"}, "insert_after"), "impossible-action", ["return"]),
    ({"match": RELU, "replace": {"layer": "nn.ELU()", "name": "conv"}}, "name-taken", ["conv"]),
    ({**FINE, "expect": {"min": 1}}, "unexpected-count", ["at least 1", "found 0"]),
    ({"match": RELU, "erase": True, "expect": {"max": 0}}, "unexpected-count", ["at most 0"]),
    (call("abs($0, a=1, a=2)"), "invalid-result", ["repeated"]),
]


@pytest.mark.parametrize(("rule", "code", "words"), UNFIT, ids=[str(each[0]) for each in UNFIT])
def test_rule_that_does_not_fit_the_source(graftd, rule, code, words):
    (error,) = graftd.rewrite(SOURCE, rules=[FINE, rule], status=422)["diagnostics"]
    assert error["code"] == code
    assert all(word in error["message"] for word in ["rules[1]", *words]), error


def test_forbid_reports_each_match_where_it_was_sent(graftd):
    rules = [
        call("$0 * 2", {"kind": "Input"}, "insert_after"),
        {"match": RELU, "forbid": "no %s here"},
        {"match": {"type": "nn.Dropout2d"}, "forbid": "nor this"},
    ]
    errors = graftd.rewrite(SOURCE, rules=rules, status=422)["diagnostics"]
    assert [(each["code"], each["message"], each["line"], each["column"]) for each in errors] == [
        ("forbidden", "nor this", 9, 21),
        ("forbidden", "no %s here", 15, 16),
    ]


def test_one_run_reports_every_faulty_rule(graftd):
    rules = [{**FINE, "imports": ["quant"]}, call("("), call("nn.X"), call("$x")]
    expected = ["invalid-import", "invalid-template", "unknown-name", "unknown-placeholder"]
    assert codes(graftd.rewrite(SOURCE, rules=rules, status=400)) == expected


def test_likely_slips_warn(graftd):
    rules = [{"match": {"type": "ReLU"}, "erase": True}, call("swish($0)")]
    assert codes(graftd.rewrite(SOURCE, rules=rules)) == ["undefined-name", "unseen-type"]
    graftd.rewrite(SOURCE, rules=rules, strict=True, status=422)
    (warning,) = graftd.rewrite(SOURCE, rules=[call("$0", {"type": ".reshpe"})])["diagnostics"]
    assert "`.reshape`" in warning["message"]


def test_an_undefined_name_warns_once_and_may_be_a_string(graftd):
    source = "import torch\ny = torch.nn.functional.gelu(torch.nn.functional.gelu(x))\n"
    rule = {"match": {"type": "F.gelu"}, "set_args": {"approximate": "tanh"}}
    (warning,) = graftd.rewrite(source, rules=[rule])["diagnostics"]
    assert "\"'tanh'\"" in warning["hint"]


def test_a_chain_does_not_lose_its_last_links_arguments(graftd):
    rule = call("$0.reshape($args)", {"chain": [{"type": ".contiguous"}, {"type": ".view"}]})
    source = "import torch\ndef forward(x):\n    return x.contiguous().view(-1)\n"
    assert "first link" in graftd.rewrite(source, rules=[rule], status=422)["detail"]


def test_unknown_framework_and_context(graftd):
    assert "torch" in graftd.rewrite(SOURCE, framework="pytorch", status=400)["detail"]
    problem = graftd.rewrite({"net.py": SOURCE}, context=["nte.py"], status=400)
    assert "`net.py`" in problem["diagnostics"][0]["message"]
    assert codes(problem) == ["unknown-file"]


def test_what_only_compiling_finds_is_a_syntax_error(graftd):
    for rules in [[], [call("F.gelu($0)")]]:
        (error,) = graftd.rewrite(SOURCE + "break\n", rules=rules, status=422)["diagnostics"]
        assert (error["code"], error["line"]) == ("syntax-error", 16)


def test_patterns_nest_to_a_limit(graftd):
    match = RELU
    for _ in range(50):
        match = {"inputs": [match]}
    problem = graftd.rewrite(SOURCE, rules=[{"match": match, "erase": True}], status=400)
    assert "deep" in problem["detail"]


def test_spelled_out_defaults_give_the_same_key(graftd):
    short = {"rules": [call("-$0", action="insert_before")]}
    long = {
        "rules": [
            {
                "match": {"type": [RELU["type"]], "subclasses": False, "args": {}},
                "insert_before": {"index": 0, "call": "-$0"},
                "imports": [],
                "expect": {},
            }
        ],
        "style": "patch",
        "emit": ["diff", "code"],
        "entry": ["forward", "construct"],
        "class": "*",
        "fold": False,
        "strict": False,
    }
    assert graftd.rewrite(SOURCE, **short)["key"] == graftd.rewrite(SOURCE, **long)["key"]
