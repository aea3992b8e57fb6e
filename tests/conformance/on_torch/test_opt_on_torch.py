"""Style `opt` gives what editing a copy of the live network gives, and leaves the network alone."""

import copy
import inspect

import pytest
import torch
from torch import nn
from torchvision.models import resnet

from conformance.oracle import torch_peer
from support.loading import load_module, load_package
from support.rule_checks import EXAMPLES, example_rules

SOURCE = """import torch
import torch.nn.functional as F
from torch import nn


def gate(x):
    return x * F.relu(x)


def twice(x):
    return gate(gate(x))


class Scaled(nn.Module):
    def __init__(self, inner, factor):
        super().__init__()
        self.inner, self.factor = inner, factor

    def forward(self, x):
        return self.inner(x) * self.factor


class Block(nn.Module):
    def __init__(self, act=nn.ReLU):
        super().__init__()
        self.conv = nn.Conv2d(2, 2, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(2, momentum=0.3)
        self.act = act()

    def forward(self, x):
        return self.act(self.norm(self.conv(x))) + x  # residual


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2), nn.ReLU(), nn.Dropout())
        self.blocks = nn.ModuleList([Block(), Block(nn.SiLU)])
        self.relu = nn.ReLU()

    def forward(self, x):
        x = self.relu(self.stem(x) - 0.5)
        for block in self.blocks:
            x = block(x)
        return self.relu(twice(x) - 0.1) + x
"""
X = torch.randn(2, 2, 4, 4, generator=torch.Generator().manual_seed(0))


def swap(net, cls, make, where=lambda holder, name, layer: True):
    for holder in list(net.modules()):
        for name, layer in list(holder.named_children()):
            if type(layer) is cls and where(holder, name, layer):
                setattr(holder, name, make(layer))


def then(*layers):
    return nn.Sequential(*layers)


def set_eps(layer):
    layer.eps = 0.5
    return layer


def fuse(net, module):
    for holder, first, second in [(net.stem, "0", "1"), *((b, "conv", "norm") for b in net.blocks)]:
        conv = getattr(holder, first)
        setattr(holder, first, module.Scaled(conv, conv.kernel_size[0]))
        setattr(holder, second, nn.Identity())


def first_call_only(net, module):
    calls = iter([torch.tanh, torch.relu])
    net.relu.forward = lambda x: next(calls)(x)


# A rule, and the same edit of a live network.
EDITS = {
    "replace": (
        {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
        lambda net, _: swap(net, nn.ReLU, lambda _: nn.GELU()),
    ),
    "replace by call": (
        {"match": {"type": "nn.ReLU"}, "replace": {"call": "torch.sin($0)"}},
        lambda net, _: [
            setattr(m, "forward", torch.sin) for m in net.modules() if type(m) is nn.ReLU
        ],
    ),
    "erase": (
        {"match": {"type": "nn.BatchNorm2d"}, "erase": True},
        lambda net, _: swap(net, nn.BatchNorm2d, lambda _: nn.Identity()),
    ),
    "wrap": (
        {
            "match": {"type": "nn.Conv2d"},
            "replace": {"layer": "Scaled($layer, $layer.in_channels)"},
        },
        lambda net, module: swap(net, nn.Conv2d, lambda layer: module.Scaled(layer, 2)),
    ),
    "insert a call": (
        {"match": {"type": "nn.Conv2d"}, "insert_after": {"call": "torch.tanh($0)"}},
        lambda net, _: swap(net, nn.Conv2d, lambda layer: then(layer, nn.Tanh())),
    ),
    "insert a layer": (
        {"match": {"type": "nn.Conv2d"}, "insert_before": {"layer": "nn.Tanh()"}},
        lambda net, _: swap(net, nn.Conv2d, lambda layer: then(nn.Tanh(), layer)),
    ),
    "insert after a network": (
        {"match": {"type": "Block"}, "insert_after": {"layer": "nn.Tanh()"}},
        lambda net, module: swap(net, module.Block, lambda layer: then(layer, nn.Tanh())),
    ),
    "insert after a container": (
        {"match": {"type": "nn.Sequential"}, "insert_after": {"layer": "nn.Sigmoid()"}},
        lambda net, _: net.stem.append(nn.Sigmoid()),
    ),
    "set_args": (
        {"match": {"type": "nn.BatchNorm2d"}, "set_args": {"eps": "0.5"}},
        lambda net, _: swap(net, nn.BatchNorm2d, set_eps),
    ),
    "class and attr": (
        {"match": {"type": "nn.ReLU", "class": "Net", "attr": "r*"}, "erase": True},
        lambda net, _: setattr(net, "relu", nn.Identity()),
    ),
    "args": (
        {"match": {"type": "nn.Conv2d", "args": {"kernel_size": 3, "bias": False}}, "erase": True},
        lambda net, _: swap(net, nn.Conv2d, lambda _: nn.Identity(), lambda _, n, c: n == "conv"),
    ),
    "chain": (
        {
            "match": {"chain": [{"type": "nn.Conv2d", "as": "c"}, {"type": "nn.BatchNorm2d"}]},
            "replace": {"layer": "Scaled($c, $c.kernel_size)"},
        },
        fuse,
    ),
    "one call of a shared layer": (
        {"match": {"class": "Net", "node": "relu"}, "replace": {"layer": "nn.Tanh()"}},
        first_call_only,
    ),
    "in a function": (
        {"match": {"type": "nn.functional.relu"}, "replace": {"call": "torch.cos($0)"}},
        lambda _, module: setattr(module, "gate", lambda x: x * torch.cos(x)),
    ),
}


def snapshot(net):
    return repr(net), [(id(m), type(m), m.training) for m in net.modules()], list(net.state_dict())


@pytest.mark.parametrize("edit", EDITS)
def test_edit_equals_the_live_edit(graftd, tmp_path, edit):
    rule, edit_live = EDITS[edit]
    code = graftd.rewrite(SOURCE, style="opt", rules=[rule])["code"]
    assert code.startswith(SOURCE)
    assert not graftd.rewrite(code, style="opt", rules=[rule])["changed"]

    original = load_module(tmp_path, SOURCE)
    torch.manual_seed(0)
    net = original.Net()
    net(X)
    before, state = net.eval()(X), snapshot(net)
    optimised = load_module(tmp_path, code).NetOpt(net)
    result = optimised(X)
    torch.testing.assert_close(torch.jit.script(optimised)(X), result)
    assert {id(p) for p in optimised.parameters()} <= {id(p) for p in net.parameters()}
    optimised.train()
    assert snapshot(net) == state
    assert torch.equal(net(X), before)

    live = copy.deepcopy(net)
    edit_live(live, original)
    assert torch.equal(result, live(X))
    assert not torch.equal(result, before)


def test_insert_keeps_keys_and_types(graftd, tmp_path):
    module = load_module(
        tmp_path, graftd.rewrite(SOURCE, style="opt", rules=[EDITS["insert a layer"][0]])["code"]
    )
    net = module.Net()
    optimised = module.NetOpt(net)
    assert list(optimised.state_dict()) == list(net.state_dict())
    assert isinstance(optimised.stem[0], nn.Conv2d)
    assert type(optimised.blocks[1]) is module.BlockOpt


def test_each_rule_sees_the_earlier_ones(graftd, tmp_path):
    rules = [
        {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
        {"match": {"type": "nn.GELU"}, "insert_after": {"call": "torch.sin($0)"}},
        {"match": {"type": "torch.sin"}, "replace": {"call": "torch.tanh($0)"}},
    ]
    module = load_module(tmp_path, graftd.rewrite(SOURCE, style="opt", rules=rules)["code"])
    net = module.Net().eval()
    optimised = module.NetOpt(net)
    swap(net, nn.ReLU, lambda _: then(nn.GELU(), nn.Tanh()))
    assert torch.equal(optimised(X), net(X))


PACKAGE = {
    "pkg/__init__.py": "",
    "pkg/tools/maths.py": "import torch\n\ndef act(x):\n    return torch.relu(x)\n",
    "pkg/base.py": """import torch
from .tools import maths

class Base(torch.nn.Module):
    SHIFT = 1

    def __init__(self):
        super().__init__()
        self.__scale = 2

    @staticmethod
    def prepare(x, shift=SHIFT):
        return torch.relu(x + shift)

    def __finish(self, x):
        return torch.relu(x) * self.__scale

    def forward(self, x):
        return self.__finish(maths.act(Base.prepare(x)))
""",
    "pkg/net.py": """import torch
from .base import Base

class Inheriting(Base): pass

class Net(Base):
    def __init__(self):
        super().__init__()
        self.parts = [Inheriting()]
        self.run = self.part

    def part(self, x):
        return torch.relu(self.parts[0](x))

    def forward(self, x):
        return super().forward(x) + Base.forward(self, -x) + self.run(x)
""",
}


def test_bases_and_functions_in_other_files(graftd, tmp_path):
    rules = [{"match": {"type": "torch.relu"}, "replace": {"call": "torch.sin($0)"}}]
    reply = graftd.rewrite(PACKAGE, style="opt", rules=rules)
    assert reply["diagnostics"] == []
    files = {**PACKAGE, **reply["files"]}
    assert not graftd.rewrite(files, style="opt", rules=rules)["changed"]
    by_hand = {path: text.replace("relu", "sin") for path, text in PACKAGE.items()}
    optimised = load_package(tmp_path, files, "net").NetOpt(
        load_package(tmp_path, PACKAGE, "net").Net()
    )
    assert torch.equal(optimised(X), load_package(tmp_path, by_hand, "net").Net()(X))


def test_resnet(graftd, tmp_path):
    source = inspect.getsource(resnet)
    code = graftd.rewrite(source, style="opt", rules=[EDITS["replace"][0]])["code"]
    module = load_module(tmp_path, code.replace("@register_model()\n", ""), "torchvision.models")
    net = resnet.ResNet(resnet.BasicBlock, [1, 1, 1, 1]).eval()
    optimised = module.ResNetOpt(net)
    swap(net, nn.ReLU, lambda _: nn.GELU())
    x = torch.randn(1, 3, 32, 32)
    assert torch.equal(optimised(x), net(x))


def test_an_argument_that_the_layer_forgets_is_refused(graftd):
    rule = {"match": {"type": "Block"}, "replace": {"layer": "Scaled($layer.act, 2)"}}
    reply = graftd.rewrite(SOURCE, style="opt", rules=[rule], status=422)
    assert "opt-unsupported" in [each["code"] for each in reply["diagnostics"]]


def test_an_edit_of_a_constructor_warns(graftd):
    source = SOURCE.replace(
        "self.relu = nn.ReLU()", "self.relu = nn.ReLU(); self.z = torch.zeros(1)"
    )
    rule = {"match": {"type": "torch.zeros"}, "replace": {"call": "torch.ones($0)"}}
    reply = graftd.rewrite(source, style="opt", rules=[rule])
    assert [each["code"] for each in reply["diagnostics"]] == ["opt-edit-not-kept"]


def test_a_taken_name_is_refused(graftd):
    reply = graftd.rewrite(SOURCE + "\nNetOpt = None\n", style="opt", status=422)
    assert [each["code"] for each in reply["diagnostics"]] == ["opt-name-taken"]


def output_with_weights_by_shape(net):
    """Layers that two styles hold in different places still get the same weights."""
    for parameter in net.parameters():
        values = torch.linspace(-1, 1, parameter.numel()).sin()
        parameter.data.copy_(values.reshape(parameter.shape))
    torch.manual_seed(0)
    return torch_peer.flatten(net.train()(torch_peer.tensor(2, 3, 6, 6)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    ["checkpoint_blocks", "extra_feature", "fake_quantise", "fuse_conv_bn", "mixed_precision"],
)
def test_example_rules_give_what_patch_gives(graftd, tmp_path, monkeypatch, name):
    monkeypatch.syspath_prepend(EXAMPLES)
    source = (EXAMPLES / "torch_net.py").read_text()
    patched, added = (
        load_module(
            tmp_path, graftd.rewrite(source, style=style, rules=example_rules(name))["code"]
        )
        for style in ("patch", "opt")
    )
    expected = output_with_weights_by_shape(patched.Net())
    assert torch_peer.same(output_with_weights_by_shape(added.NetOpt(added.Net())), expected)


OPTIONAL = """import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, projects):
        super().__init__()
        self.conv = nn.Conv2d(3, 3, 3, padding=1)
        self.norm = nn.BatchNorm2d(3)
        self.skip = None
        if projects:
            self.skip = nn.Conv2d(3, 3, 1)

    def forward(self, x):
        y = self.norm(self.conv(x))
        if self.skip is not None:
            x = self.skip(x)
        return self.norm(x + y)


class Net(nn.Sequential):
    def __init__(self):
        super().__init__(Block(False), Block(True))
"""


@pytest.mark.parametrize(
    ("node", "action"),
    [
        ("skip", {"replace": {"layer": "nn.Tanh()"}}),
        ("skip", {"replace": {"layer": "nn.Conv2d($layer.in_channels, 3, 3, padding=1)"}}),
        ("skip", {"insert_after": {"layer": "nn.PReLU($layer.out_channels)", "name": "slope"}}),
        ("conv", {"set_args": {"padding_mode": "'reflect'"}}),
        ("skip", {"erase": True}),
        ("norm_1", {"set_args": {"eps": "$layer.eps * 1000"}}),
        ("norm_1", {"set_input": {"index": 0, "node": "conv"}}),
        ("input_x", {"insert_after": {"layer": "nn.Tanh()"}}),
        ("return", {"insert_before": {"layer": "nn.PReLU()", "call": "$new($0) + $node.conv"}}),
    ],
)
def test_rule_on_one_call_gives_what_patch_gives(graftd, tmp_path, node, action):
    rules = [{"match": {"class": "Block", "node": node}, **action}]
    patched, added = (
        load_module(tmp_path, graftd.rewrite(OPTIONAL, style=style, rules=rules)["code"])
        for style in ("patch", "opt")
    )
    expected = output_with_weights_by_shape(patched.Net())
    assert not torch_peer.same(output_with_weights_by_shape(added.Net()), expected)
    assert torch_peer.same(output_with_weights_by_shape(added.NetOpt(added.Net())), expected)


def test_a_layer_is_edited_in_every_list_that_holds_it(graftd, tmp_path):
    source = SOURCE.replace(
        "self.relu = nn.ReLU()", "self.relu = nn.ReLU(); self.ls = [nn.ReLU(), self.relu]"
    )
    module = load_module(
        tmp_path, graftd.rewrite(source, style="opt", rules=[EDITS["replace"][0]])["code"]
    )
    net = module.Net()
    optimised = module.NetOpt(net)
    assert [type(layer) for layer in optimised.ls + net.ls] == [nn.GELU] * 2 + [nn.ReLU] * 2
    assert optimised.ls[1] is optimised.relu


def test_a_rebound_entry_is_not_brought_back(graftd, tmp_path):
    source = SOURCE + "\n    forward = lambda self, x: -x\n"
    module = load_module(tmp_path, graftd.rewrite(source, style="opt")["code"])
    assert torch.equal(module.NetOpt(module.Net())(X), -X)


def test_an_exact_type_test_warns(graftd):
    source = SOURCE.replace("x = block(x)", "x = block(x) if type(block) is Block else x")
    reply = graftd.rewrite(source, style="opt")
    assert [each["code"] for each in reply["diagnostics"]] == ["type-test"]


@pytest.mark.parametrize("action", ["insert_after", "replace"])
@pytest.mark.parametrize("built_in_training", [True, False])
def test_a_template_follows_the_training_flag(graftd, tmp_path, action, built_in_training):
    rule = {"match": {"type": "nn.ReLU"}, action: {"call": "F.dropout($0, 1.0, self.training)"}}
    module = load_module(tmp_path, graftd.rewrite(SOURCE, style="opt", rules=[rule])["code"])
    optimised = module.NetOpt(module.Net().train(built_in_training))
    assert optimised.relu(X).any() != built_in_training
    assert not optimised.train().relu(X).any()
    assert optimised.eval().relu(X).any()
