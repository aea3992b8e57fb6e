"""The ways in which a source rewriter silently breaks a model, each judged by running it."""

import contextlib
import importlib
import sys

import pytest
import torch
from torch import nn

from conformance.oracle import live_edits
from conformance.oracle import torch_peer as peer
from conformance.oracle.forms import check_exact
from support.rule_checks import codes, imported

HEADER = "import torch\nfrom functools import partial\nfrom torch import nn\n\n\n"
GELU = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
TANH_AFTER = {"match": {"type": "nn.Linear"}, "insert_after": {"call": "torch.tanh($0)"}}


def network(constructor, forward="return self.body(x)", before=""):
    def indented(text):
        return "".join(f"        {line}\n" for line in text.splitlines())

    return (
        f"{HEADER}{before}class Net(nn.Module):\n    def __init__(self):\n"
        f"        super().__init__()\n{indented(constructor)}\n"
        f"    def forward(self, x):\n{indented(forward)}"
    )


def of(layer_class):
    return lambda layer: type(layer) is layer_class


def swapping(layer_class, replacement):
    return lambda net: live_edits.swapped(peer, net, of(layer_class), lambda _: replacement())


def tanh_after_linear(net):
    return live_edits.followed(peer, net, of(nn.Linear), torch.tanh)


def editing(function):
    """A live edit that is never undone."""

    def live(net):
        function(net)
        return contextlib.nullcontext()

    return live


@pytest.fixture
def exact(graftd, tmp_path):
    def check(source, rule, live, **options):
        rules = rule if isinstance(rule, list) else [rule]
        return check_exact(peer, graftd, tmp_path, source, rules, live, **options)

    return check


@pytest.fixture
def left(graftd):
    """Asserts that a rule changes nothing, and returns its one warning."""

    def check(source, rule):
        reply = graftd.rewrite(source, rules=[rule])
        assert reply["diff"] == ""
        (warning,) = reply["diagnostics"]
        return warning["code"], source.splitlines()[warning["line"] - 1].strip()

    return check


SHARED = network(
    "self.dense = nn.Linear(4, 4)\nself.act = nn.ReLU()",
    "x = self.act(x)\nreturn self.act(self.dense(x))",
)


def test_shared_attribute_is_edited_for_all_its_calls(exact):
    exact(SHARED, GELU, swapping(nn.ReLU, nn.GELU))


def test_one_call_of_a_shared_attribute_gets_its_own(graftd, tmp_path):
    rule = {"match": {"node": "act_1"}, "replace": {"layer": "nn.GELU()"}}
    net = imported(graftd.rewrite(SHARED, rules=[rule])["code"], tmp_path).Net()
    x = peer.tensor(3, 4)
    assert torch.equal(net(x), nn.functional.gelu(net.dense(x.relu())))


def test_shared_layer_is_never_fused(left):
    source = network(
        "self.dense = nn.Linear(4, 4)\nself.body = nn.Sequential(self.dense, nn.ReLU())",
        "return self.body(x) + self.dense(x)",
    )
    rule = {
        "match": {"chain": [{"type": "nn.Linear"}, {"type": "nn.ReLU"}]},
        "replace": {"layer": "nn.Tanh()"},
    }
    assert left(source, rule) == ("shared-site", "self.dense = nn.Linear(4, 4)")


NUMBERED = network("self.body = nn.Sequential(nn.Linear(4, 4), nn.Dropout(), nn.Linear(4, 4))")


def test_erasing_in_a_sequential_keeps_later_keys(exact):
    rule = {"match": {"type": "nn.Dropout"}, "erase": True}
    assert codes(exact(NUMBERED, rule, swapping(nn.Dropout, nn.Identity))) == []


def test_inserting_in_a_sequential_keeps_later_keys(exact):
    assert codes(exact(NUMBERED, TANH_AFTER, tanh_after_linear, compiles=True)) == []


UNCALLED = network("self.qkv = nn.Linear(4, 4)", "return nn.functional.linear(x, self.qkv.weight)")


@pytest.mark.parametrize(
    "action",
    [
        {"erase": True},
        {"replace": {"layer": "nn.Tanh()"}},
        {"replace": {"layer": "nn.Sequential($layer)"}},
    ],
)
def test_layer_whose_attribute_is_read_stays(left, action):
    code, line = left(UNCALLED, {"match": {"type": "nn.Linear"}, **action})
    assert (code, line) == ("attribute-read", "self.qkv = nn.Linear(4, 4)")


def test_insert_at_a_layer_that_is_only_read_warns(graftd):
    assert codes(graftd.rewrite(UNCALLED, rules=[TANH_AFTER])) == ["call-bypassed"]


INITIALISED = network(
    "self.body = nn.Sequential(nn.Linear(4, 4))\n"
    "for m in self.modules():\n"
    "    if isinstance(m, nn.Linear):\n"
    "        nn.init.ones_(m.weight)\n"
    "    if type(m) is nn.Linear:\n"
    "        nn.init.ones_(m.bias)"
)


@pytest.mark.parametrize(
    "rule", [TANH_AFTER, {"match": {"type": "nn.Linear"}, "set_args": {"dtype": "torch.float64"}}]
)
def test_layer_still_passes_its_type_tests(graftd, tmp_path, rule):
    reply = graftd.rewrite(INITIALISED, rules=[rule])
    assert reply["changed"]
    assert codes(reply) == []
    assert all((p == 1).all() for p in imported(reply["code"], tmp_path).Net().parameters())


def test_type_test_on_a_replaced_class_stays_and_warns(graftd, tmp_path):
    rule = {"match": {"type": "nn.Linear"}, "replace": {"layer": "nn.Tanh()"}}
    reply = graftd.rewrite(INITIALISED, rules=[rule])
    assert reply["code"] == INITIALISED.replace("nn.Linear(4, 4)", "nn.Tanh()")
    (tests,) = (d["sites"] for d in reply["diagnostics"] if d["code"] == "type-test")
    assert [site["line"] for site in tests] == [11, 13]
    imported(reply["code"], tmp_path).Net()


def test_layer_names_in_strings_still_resolve(graftd, tmp_path):
    source = network(
        "self.drop = nn.Dropout()\nself.body = nn.Sequential(nn.Dropout(), nn.Linear(4, 4))",
        "return self.body(self.drop(x))",
        before='TAPS = ["drop", "body.1"]\n\n\n',
    )
    rules = [{"match": {"type": "nn.Dropout"}, "erase": True}, TANH_AFTER]
    module = imported(graftd.rewrite(source, rules=rules)["code"], tmp_path)
    net = module.Net()
    assert [type(net.get_submodule(name)) for name in module.TAPS] == [nn.Identity, nn.Linear]


def test_inplace_is_dropped_however_it_is_passed(exact):
    source = network(
        "self.body = nn.Sequential(\n"
        "    nn.Linear(4, 4), nn.ReLU(True), unit(), unit(nn.SiLU), nn.ReLU(inplace=True)\n"
        ")",
        before="def unit(act=nn.ReLU, inplace=True):\n"
        '    params = {} if inplace is None else {"inplace": inplace}\n'
        "    return nn.Sequential(nn.Linear(4, 4), act(**params))\n\n\n",
    )
    assert codes(exact(source, GELU, swapping(nn.ReLU, nn.GELU))) == []
    leaky = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.LeakyReLU()"}}
    assert codes(exact(source, leaky, swapping(nn.ReLU, nn.LeakyReLU))) == []


@pytest.mark.parametrize(
    "forward",
    [
        "self.act(x)\nreturn x",
        "y = self.act(x)\nreturn x + y",
        "kept = x\nx = self.act(x)\nreturn x + kept",
        "return self.body(x) + x",
    ],
)
def test_in_place_effect_is_not_lost(left, forward):
    holder = "self.act = nn.ReLU(True)"
    if "body" in forward:
        holder = "self.body = nn.Sequential(nn.ReLU(True), nn.Linear(4, 4))"
    assert left(network(holder, forward), GELU) == ("in-place-effect", holder)


def test_in_place_layer_after_a_new_result_warns(graftd, tmp_path):
    source = network("self.body = nn.Sequential(nn.Linear(4, 4), nn.ReLU(inplace=True))")
    rule = {"match": {"type": "nn.Linear"}, "insert_after": {"call": "torch.sigmoid($0)"}}
    reply = graftd.rewrite(source, rules=[rule])
    assert codes(reply) == ["result-mutated"]
    with pytest.raises(RuntimeError, match="inplace"):
        imported(reply["code"], tmp_path).Net()(peer.tensor(3, 4)).sum().backward()


NORMED = network(
    "self.body = nn.Sequential(unit(), unit(nn.LayerNorm), unit(None))",
    before="def unit(norm=nn.BatchNorm1d):\n"
    "    layers = [nn.Linear(4, 4, bias=norm is None)]\n"
    "    if norm is not None:\n"
    "        layers.append(norm(4))\n"
    "    return nn.Sequential(*layers)\n\n\n",
)


def test_class_in_a_parameter_gets_the_new_signature(exact):
    rule = {
        "match": {"type": "nn.BatchNorm1d"},
        "replace": {"layer": "nn.GroupNorm(2, $layer.num_features, eps=$layer.eps)"},
    }
    live = swapping(nn.BatchNorm1d, lambda: nn.GroupNorm(2, 4))
    exact(NORMED, rule, live, keeps_keys=False)


def test_erasing_a_norm_leaves_the_arguments_that_depend_on_it(exact):
    rule = {"match": {"type": "nn.BatchNorm1d"}, "erase": True}
    exact(NORMED, rule, swapping(nn.BatchNorm1d, nn.Identity), keeps_keys=False)


def test_mutation_is_kept_and_a_mutated_new_result_warns(exact):
    source = network(
        "self.dense = nn.Linear(4, 4)",
        "outs = []\nout = self.dense(x)\nout += x\nout.mul_(2)\nout[0] = 1\n"
        "outs.append(out)\nreturn outs",
    )
    assert codes(exact(source, TANH_AFTER, tanh_after_linear)) == ["result-mutated"]


def test_nested_calls_keep_their_order_and_short_circuits(graftd, tmp_path):
    source = network(
        "self.a = nn.Linear(4, 4)\nself.b = nn.Linear(4, 4)\nself.c = nn.Linear(4, 4)",
        "return self.a(x) + self.b(x) if x is not None or self.c(x).any() else self.c(x)",
    )
    rule = {"match": {"type": "nn.Linear"}, "insert_after": {"call": "$0 * torch.sigmoid($0)"}}
    net = imported(graftd.rewrite(source, rules=[rule])["code"], tmp_path).Net()
    calls = []
    for name, layer in net.named_children():
        layer.register_forward_pre_hook(lambda *_, name=name: calls.append(name))
    x = peer.tensor(3, 4)
    expected = [nn.functional.linear(x, layer.weight, layer.bias) for layer in (net.a, net.b)]
    assert torch.equal(net(x), sum(y * y.sigmoid() for y in expected))
    assert calls == ["a", "b"]


def test_attribute_that_a_subclass_in_another_file_uses_stays(graftd, tmp_path, monkeypatch):
    files = {
        "trap/base.py": network("self.drop = nn.Dropout()", "return self.drop(x) + 1"),
        "trap/quantised.py": "from .base import Net\n\n\nclass Quantised(Net):\n"
        "    def forward(self, x):\n        return self.drop(x) * 2\n\n"
        "    def parts(self):\n        return [self.drop.training]\n",
    }
    reply = graftd.rewrite(files, rules=[{"match": {"type": "nn.Dropout"}, "erase": True}])
    (tmp_path / "trap").mkdir()
    for path, text in {**files, **reply["files"]}.items():
        (tmp_path / path).write_text(text)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    net = importlib.import_module("trap.quantised").Quantised()
    x = peer.tensor(3, 4)
    assert torch.equal(net(x), x * 2)
    assert net.parts() == [True]


def test_fusing_changes_structure_and_says_that_weights_need_converting(exact):
    source = network(
        "self.body = nn.Sequential(nn.Linear(4, 6, bias=False), nn.BatchNorm1d(6), nn.Linear(6, 4))"
    )
    rule = {
        "match": {
            "chain": [{"type": "nn.Linear", "as": "d"}, {"type": "nn.BatchNorm1d", "as": "n"}]
        },
        "replace": {"layer": "nn.Linear($d.in_features, $n.num_features)"},
    }

    def fuse(net):
        net.body[0], net.body[1] = nn.Linear(4, 6), nn.Identity()

    reply = exact(source, rule, editing(fuse), keeps_keys=False)
    assert reply["rules"][0]["matches"] == 1
