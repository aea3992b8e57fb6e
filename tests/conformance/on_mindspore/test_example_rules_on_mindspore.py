"""Each example rule file, against the same edit made on the live network."""

import mindspore as ms
import numpy as np
import pytest
from mindspore import nn, ops

from support.rule_checks import EXAMPLES, edited, example_rules, imported

SOURCE = (EXAMPLES / "mindspore_net.py").read_text()
X = ms.Tensor(np.sin(np.linspace(-9, 9, 2 * 3 * 6 * 6)).reshape(2, 3, 6, 6), ms.float32)


def close(left, right):
    return np.allclose(left.asnumpy(), right.asnumpy(), rtol=1e-4, atol=1e-5)


@pytest.fixture
def pair(graftd, tmp_path, monkeypatch):
    """Builds the original and the rewritten network, with equal weights in equal order."""
    monkeypatch.syspath_prepend(EXAMPLES)

    def build(name, warnings=()):
        code = edited(graftd, SOURCE, *example_rules(name), warnings=warnings)
        original, net = imported(SOURCE, tmp_path).Net(), imported(code, tmp_path).Net()
        dice = np.random.default_rng(0)
        for old, new in zip(original.get_parameters(), net.get_parameters(), strict=True):
            assert warnings or old.name == new.name
            values = dice.uniform(0.5 if "variance" in old.name else -0.5, 0.7, old.shape)
            old.set_data(ms.Tensor(values, old.dtype))
            new.set_data(ms.Tensor(values, new.dtype))
        return original, net

    return build


def by_hand(net, act=ops.relu, head=None, after=lambda y: y):
    x = act(net.stem[1](after(net.stem[0](X))))
    for block in net.blocks:
        x = act(x + block.norm(after(block.conv(x))))
    return after((head or net.head)(x.mean((2, 3))))


def test_swap_activation(pair):
    original, net = pair("swap_activation")
    assert close(net(X), by_hand(original, nn.GELU()))
    assert not close(net(X), original(X))


def test_strip_dropout(pair):
    original, net = pair("strip_dropout")
    assert close(net.set_train()(X), by_hand(original.set_train()))
    assert not close(net(X), original(X))


def test_fake_quantise(pair):
    original, net = pair("fake_quantise", ["checkpoint-keys-change"])

    def quantise(y):
        scale = y.abs().max() / 127
        return ops.round(y / scale) * scale

    assert close(net(X), by_hand(original, after=quantise))
    assert not close(net(X), original(X))


def test_mixed_precision(pair):
    original, net = pair("mixed_precision")
    assert (net.head.weight.dtype, net(X).dtype) == (ms.float16, ms.float32)
    assert close(net(X), by_hand(original, head=lambda x: net.head(x.half()).float()))
    assert not np.array_equal(net(X).asnumpy(), original(X).asnumpy())


def test_fuse_conv_bn(pair):
    original, net = pair("fuse_conv_bn", ["checkpoint-keys-change"])
    assert sum(type(cell).__name__ == "ConvBn" for _, cell in net.cells_and_names()) == 3
    assert close(net(X), original(X))


def test_checkpoint_blocks(pair):
    original, net = pair("checkpoint_blocks_mindspore")
    runs = []
    for block in net.blocks:
        block.conv.register_forward_hook(lambda *_: runs.append(1))
    assert close(ms.grad(net)(X), ms.grad(original)(X))
    assert len(runs) == 2 * len(net.blocks)


def test_extra_feature_in_graph_mode(pair):
    original, net = pair("extra_feature")
    expected = original(X), original.stem(X)
    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        assert all(close(*both) for both in zip(net(X), expected, strict=True))
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)


def test_forbid_layer(graftd):
    (error,) = graftd.rewrite(SOURCE, rules=example_rules("forbid_layer"), status=422)[
        "diagnostics"
    ]
    assert "nn.Dropout2d" in SOURCE.splitlines()[error["line"] - 1]


PRIMITIVES = """\
from mindspore import nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.act = ops.ReLU()
        self.join = ops.Concat(0)

    def construct(self, x):
        return self.join((self.act(x), ops.ReLU()(-x)))
"""


@pytest.mark.parametrize("replacement", [{"layer": "ops.Tanh()"}, {"call": "ops.tanh($0)"}])
def test_primitives(graftd, tmp_path, replacement):
    rules = [
        {"match": {"type": "ops.ReLU"}, "replace": replacement},
        {"match": {"type": "ops.Concat", "args": {"axis": 0}}, "set_args": {"axis": "1"}},
    ]
    net = imported(edited(graftd, PRIMITIVES, *rules), tmp_path).Net()
    assert close(net(X), ops.cat((ops.tanh(X), ops.tanh(-X)), 1))
