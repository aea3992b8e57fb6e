"""Style `opt` gives what style `patch` does however a forward pass gets at its code, or warns."""

import textwrap

import pytest
import torch

from support.rule_checks import codes, imported

LAYER = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
FUNCTION = {"match": {"type": "F.relu"}, "replace": {"call": "F.gelu($0)"}}
AFTER = {"match": {"type": "nn.Linear"}, "insert_after": {"call": "-$0"}}


def model(built, result, members="", top="", bases="nn.Module"):
    return f"""\
import collections
import functools

import torch
import torch.nn.functional as F
from torch import nn

{top}


class Net({bases}):
    def __init__(self):
        super().__init__()
        self.relu = nn.ReLU()
{textwrap.indent(built, " " * 8)}

    def forward(self, x):
        return {result}

{textwrap.indent(members, " " * 4)}
"""


STEP = "def step(self, x):\n    return F.relu(x)"
REACHED = {
    "lambda": (model("self.f = lambda x: self.relu(x)", "self.f(x)"), LAYER),
    "partial": (model("self.f = functools.partial(self.step)", "self.f(x)", STEP), FUNCTION),
    "alias": (model("", "self.f(x)", f"{STEP}\nf = step"), FUNCTION),
    "__call__": (model("", "F.relu(x)", "__call__ = forward"), FUNCTION),
    "mixin": (
        model(
            "",
            "self.step(x)",
            top=f"class Steps:\n{textwrap.indent(STEP, '    ')}",
            bases="Steps, nn.Module",
        ),
        FUNCTION,
    ),
    "named tuple": (
        model(
            "self.p = Pair(nn.ReLU(), 1)",
            "self.p.f(x)",
            top="Pair = collections.namedtuple('Pair', 'f n')",
        ),
        LAYER,
    ),
    "typed named tuple": (
        model(
            "self.p = Pair(nn.ReLU())",
            "self.p.f(x)",
            top="import typing\nclass Pair(typing.NamedTuple):\n    f: object",
        ),
        LAYER,
    ),
    "defaultdict": (
        model("self.d = collections.defaultdict(list, a=nn.ReLU())", "self.d['a'](x)"),
        LAYER,
    ),
    "parametrised": (
        model("self.fc = nn.utils.parametrizations.weight_norm(nn.Linear(4, 4))", "self.fc(x)"),
        AFTER,
    ),
}


def build(module):
    torch.manual_seed(0)
    return module.Net()


@pytest.mark.parametrize(("source", "rule"), REACHED.values(), ids=REACHED)
def test_opt_gives_what_patch_gives(graftd, tmp_path, source, rule):
    x = torch.linspace(-2, 2, 4)
    expected = build(imported(graftd.rewrite(source, rules=[rule])["code"], tmp_path))(x)
    reply = graftd.rewrite(source, rules=[rule], style="opt")
    assert codes(reply) == []
    module = imported(reply["code"], tmp_path)
    net = build(module)
    torch.testing.assert_close(module.NetOpt(net)(x), expected)
    assert not torch.allclose(net(x), expected)


HELPER = "def helper(x):\n    return F.relu(x)\n"
UNREACHED = {
    "global layer": (model("", "ACT(x)", top="ACT = nn.ReLU()"), LAYER),
    "class's layer": (model("", "self.act(x)", "act = nn.ReLU()"), LAYER),
    "table": (model("", "helper(x) + ACTS[0](x)", top=f"{HELPER}ACTS = [helper]"), FUNCTION),
    "plain object": (
        model(
            "self.step = Step()",
            "self.step.forward(x)",
            top="class Step:\n    def forward(self, x):\n        return F.relu(x)",
        ),
        FUNCTION,
    ),
    "autograd function": (
        model(
            "",
            "Step.apply(x)",
            top="class Step(torch.autograd.Function):\n    @staticmethod\n"
            "    def forward(ctx, x):\n        return F.relu(x)",
        ),
        FUNCTION,
    ),
}


@pytest.mark.parametrize(("source", "rule"), UNREACHED.values(), ids=UNREACHED)
def test_an_edit_that_the_copy_misses_warns(graftd, source, rule):
    assert codes(graftd.rewrite(source, rules=[rule], style="opt")) == ["opt-edit-not-kept"]


def test_a_hooked_layer_keeps_its_edit_or_refuses_to_script(graftd, tmp_path):
    built = "self.fc = nn.Linear(4, 4); self.fc.register_forward_hook(lambda m, i, out: out + 1)"
    reply = graftd.rewrite(model(built, "self.fc(x)"), rules=[AFTER], style="opt")
    assert codes(reply) == ["not-scriptable"]
    module, x = imported(reply["code"], tmp_path), torch.ones(4)
    net = build(module)
    torch.testing.assert_close(module.NetOpt(net)(x), -net(x))
    with pytest.raises(RuntimeError, match="has a hook"):
        torch.jit.script(module.NetOpt(net))


def test_an_insert_runs_outside_a_call_of_the_class(graftd, tmp_path):
    top = (
        "class Shifted(nn.Linear):\n    def __call__(self, x):\n"
        "        return super().__call__(x) + 1\n"
    )
    rule = AFTER | {"match": {"type": "Shifted"}}
    source = model("self.fc = Shifted(4, 4)", "self.fc(x)", top=top)
    module = imported(graftd.rewrite(source, rules=[rule], style="opt")["code"], tmp_path)
    net, x = build(module), torch.ones(4)
    torch.testing.assert_close(module.NetOpt(net)(x), -net(x))


def test_a_layer_that_is_built_again_keeps_what_was_set_on_it(graftd, tmp_path):
    top = (
        "class Scaled(nn.LeakyReLU):\n    def __init__(self, negative_slope=0.1):\n"
        "        super().__init__(negative_slope)\n"
        "        self.gain, self.twice, self.noise = 1, 2 * negative_slope, torch.rand(4)\n"
    )
    rule = {
        "match": {"type": "nn.LeakyReLU", "subclasses": True},
        "set_args": {"negative_slope": 0.5},
    }
    built = "self.a, self.b = Scaled(), nn.LeakyReLU(); self.a.gain = self.b.gain = 5"
    source = model(built, "self.b(self.a(x))", top=top)
    module = imported(graftd.rewrite(source, rules=[rule], style="opt")["code"], tmp_path)
    net = build(module)
    new = module.NetOpt(net)
    assert (new.a.gain, new.b.gain, new.a.twice, new.b.negative_slope) == (5, 5, 1.0, 0.5)
    assert torch.equal(new.a.noise, net.a.noise)


def test_a_subclass_is_built_again_from_what_its_base_keeps(graftd, tmp_path):
    top = (
        "class Square(nn.Linear):\n    def __init__(self, width, bias=True):\n"
        "        super().__init__(width, width, bias=bias)\n"
    )
    rule = {"match": {"type": "nn.Linear", "subclasses": True}, "set_args": {"bias": False}}
    reply = graftd.rewrite(
        model("self.fc = Square(4)", "self.fc(x)", top=top), rules=[rule], style="opt"
    )
    module, x = imported(reply["code"], tmp_path), torch.ones(4)
    net = build(module)
    torch.testing.assert_close(module.NetOpt(net)(x), net.fc.weight @ x)
