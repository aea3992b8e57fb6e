"""Rules that pick calls of layers, against the same edit made by hand on the live network."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from support.rule_checks import edited, imported

SOURCE = """\
import torch
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    def __init__(self, width: int = 4):
        super().__init__()
        self.conv = nn.Conv2d(3, width, 3, padding=1)
        self.norm = nn.BatchNorm2d(width)
        self.act = nn.LeakyReLU(0.1)
        width = width * 2
        self.fc = nn.Linear(width // 2, 2)

    def forward(self, x):
        x = self.conv(x)
        x = self.norm(x)
        x = self.act(x) - 1
        x = self.act(x)
        x = F.elu(x, 0.5)
        return self.fc(x.mean((2, 3)))
"""


def by_hand(stem=None, first=None, second=None, third=None, head=None):
    def forward(net, x):
        x = stem(net, x) if stem else net.norm(net.conv(x))
        x = (second or net.act)((first or net.act)(x) - 1)
        x = (third(x) if third else F.elu(x, 0.5)).mean((2, 3))
        return head(net, x) if head else net.fc(x)

    return forward


KEEPING_KEYS = {
    "one call of a shared layer": (
        {"match": {"node": "act_1"}, "replace": {"layer": "nn.GELU()"}},
        by_hand(second=F.gelu),
        "self.gelu = nn.GELU()",
    ),
    "all calls of a shared layer": (
        {
            "match": {"attr": "act", "function": "forward"},
            "replace": {"layer": "nn.ELU($layer.negative_slope)"},
        },
        by_hand(first=nn.ELU(0.1), second=nn.ELU(0.1)),
        "self.act = nn.ELU(0.1)",
    ),
    "arguments of one call's layer": (
        {"match": {"node": "act"}, "set_args": {"negative_slope": "$layer.negative_slope * 5"}},
        by_hand(first=nn.LeakyReLU(0.5)),
        "self.act_1 = nn.LeakyReLU(0.1 * 5)",
    ),
    "arguments of a layer called once": (
        {"match": {"type": "nn.BatchNorm2d", "function": "forward"}, "set_args": {"eps": "0.5"}},
        by_hand(
            stem=lambda net, x: F.batch_norm(
                net.conv(x), None, None, net.norm.weight, net.norm.bias, True, eps=0.5
            )
        ),
        "nn.BatchNorm2d(width, eps=0.5)",
    ),
    "erase one call": (
        {"match": {"node": "act_1"}, "erase": True},
        by_hand(second=lambda x: x),
        "- 1\n        x = F.elu",
    ),
    "a layer for a function": (
        {"match": {"type": "F.elu"}, "replace": {"layer": "nn.CELU($layer.alpha)", "name": "celu"}},
        by_hand(third=nn.CELU(0.5)),
        "x = self.celu(x)",
    ),
    "a layer after a function": (
        {"match": {"type": "F.elu"}, "insert_after": {"layer": "nn.Tanh()"}},
        by_hand(third=lambda x: F.elu(x, 0.5).tanh()),
        "x = self.tanh(F.elu(x, 0.5))",
    ),
    "a layer and a call": (
        {"match": {"type": "F.elu"}, "replace": {"layer": "nn.Sigmoid()", "call": "$0 * $new($0)"}},
        by_hand(third=F.silu),
        "x = x * self.sigmoid(x)",
    ),
    "by its input": (
        {
            "match": {"type": "nn.LeakyReLU", "inputs": [{"type": "nn.BatchNorm2d"}]},
            "insert_before": {"layer": "nn.Tanh()"},
        },
        by_hand(first=lambda x: F.leaky_relu(x.tanh(), 0.1)),
        "self.act(self.tanh(x))",
    ),
    "a layer's argument in the forward pass": (
        {
            "match": {"kind": "CallCell", "attr": "fc"},
            "insert_after": {"call": "$0 / $layer.in_features"},
        },
        by_hand(head=lambda net, x: net.fc(x) / 4),
        "/ self.fc.in_features",
    ),
    "set_input": (
        {"match": {"node": "act"}, "set_input": {"node": "conv"}},
        by_hand(stem=lambda net, x: net.conv(x)),
        "self.act(conv_var)",
    ),
}


def build(source, folder):
    torch.manual_seed(0)
    return imported(source, folder).Net()


X = torch.linspace(-2, 2, 2 * 3 * 5 * 5).reshape(2, 3, 5, 5).sin()


@pytest.mark.parametrize(("rule", "forward", "text"), KEEPING_KEYS.values(), ids=KEEPING_KEYS)
def test_edit_keeps_checkpoints_and_scripts(graftd, tmp_path, rule, forward, text):
    code = edited(graftd, SOURCE, rule, settles="node" not in rule["match"])
    assert text in code
    original, net = build(SOURCE, tmp_path), build(code, tmp_path)
    net.load_state_dict(original.state_dict())
    assert not torch.allclose(forward(original, X), original(X))
    torch.testing.assert_close(net(X), forward(original, X))
    torch.testing.assert_close(torch.jit.script(net)(X), forward(original, X))


CONV_NORM = {"chain": [{"type": "nn.Conv2d", "as": "c"}, {"type": "nn.BatchNorm2d"}]}


def test_a_chain_takes_the_first_links_attribute(graftd, tmp_path):
    layer = "nn.Conv2d($c.in_channels, $c.out_channels, $c.kernel_size, $c.stride, $c.padding)"
    rule = {"match": CONV_NORM, "replace": {"layer": layer}}
    code = edited(graftd, SOURCE, rule, warnings=["checkpoint-keys-change"])
    assert "norm" not in code
    original, net = build(SOURCE, tmp_path), build(code, tmp_path)
    torch.testing.assert_close(net(X), by_hand(stem=lambda net, x: net.conv(x))(original, X))


def test_a_type_test_of_a_replaced_link_warns(graftd):
    source = (
        SOURCE + "\n    def norms(self):\n"
        "        return [m for m in self.modules() if isinstance(m, nn.BatchNorm2d)]\n"
    )
    rule = {"match": CONV_NORM, "replace": {"layer": "nn.Sequential($c)"}}
    edited(graftd, source, rule, warnings=["checkpoint-keys-change", "type-test"])


def test_a_link_that_is_read_elsewhere_stays(graftd, tmp_path):
    source = SOURCE + "\n    def width(self):\n        return self.norm.num_features\n"
    rule = {"match": CONV_NORM, "replace": {"layer": "nn.Sequential($c, nn.Tanh())"}}
    net = build(edited(graftd, source, rule, warnings=["checkpoint-keys-change"]), tmp_path)
    assert net.width() == 4
    torch.testing.assert_close(
        net(X), by_hand(stem=lambda net, x: net.conv(x).tanh())(build(source, tmp_path), X)
    )


def test_an_argument_is_read_before_its_variable_changes(graftd, tmp_path):
    rule = {"match": {"node": "conv"}, "insert_after": {"layer": "nn.PReLU($layer.out_channels)"}}
    code = edited(graftd, SOURCE, rule, warnings=["checkpoint-keys-change"])
    net = build(code, tmp_path)
    assert [each.num_parameters for each in net.modules() if isinstance(each, nn.PReLU)] == [4]
    assert net(X).shape == (2, 2)


def test_a_class_without_a_constructor_gets_one(graftd, tmp_path):
    source = (
        SOURCE
        + "\n\nclass Wide(Net):\n    def forward(self, x):\n        return F.selu(self.conv(x))\n"
    )
    code = edited(graftd, source, {"match": {"type": "F.selu"}, "replace": {"layer": "nn.Tanh()"}})
    net = imported(code, tmp_path).Wide(width=6)
    torch.testing.assert_close(net(X), net.conv(X).tanh())
    assert net.conv.out_channels == 6


@pytest.mark.parametrize(
    "owner",
    [
        "def helper(x):\n    return F.selu(x)\n",
        "class Steps(nn.Sequential):\n    def forward(self, x):\n"
        "        return F.selu(super().forward(x))\n",
    ],
)
def test_no_layer_is_added_where_none_can_be_held(graftd, owner):
    rule = {"match": {"type": "F.selu"}, "replace": {"layer": "nn.Tanh()"}}
    assert edited(graftd, SOURCE + owner, rule, warnings=["call-not-edited"]) == SOURCE + owner
