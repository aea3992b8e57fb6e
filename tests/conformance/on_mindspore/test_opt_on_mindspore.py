"""What style `opt` must mind in MindSpore: primitives, parameter names and baked-in arguments."""

import mindspore
import numpy as np
import pytest
from mindspore import nn, ops

from conformance.oracle import mindspore_peer as peer
from support.loading import load_module

SOURCE = """from mindspore import nn, ops


class Scaled(nn.Cell):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner
        self.scale = nn.BatchNorm2d(2)

    def construct(self, x):
        return self.scale(self.inner(x))


class Base(nn.Cell):
    def construct(self, x):
        return ops.relu(x) + 1


class Net(Base):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(2, 2, 3, stride=2, has_bias=True)
        self.norm = nn.BatchNorm2d(2, momentum=0.7, affine=False)
        self.act = ops.ReLU()

    def construct(self, x):
        return super().construct(self.act(self.norm(self.conv(x))) - 0.1)
"""
X = peer.tensor(2, 2, 4, 4)


@pytest.fixture
def optimise(graftd, tmp_path):
    """Gives the network and its edited copy, which compiles and has left the network alone."""

    def optimise(*rules):
        module = load_module(tmp_path, graftd.rewrite(SOURCE, style="opt", rules=rules)["code"])
        net = peer.prepared(module.Net)
        keys, before = peer.keys(net), peer.run(net, [X], training=False)
        copy = module.NetOpt(net)
        assert peer.close(peer.run_compiled(copy, [X]), peer.run(copy, [X], training=False))
        copy.set_train(True)
        assert not any(cell.training for _, cell in net.cells_and_names())
        assert peer.keys(net) == keys
        assert peer.close(peer.run_compiled(net, [X]), before)
        return net, copy.set_train(False)

    return optimise


def assert_gives(network, expected):
    np.testing.assert_allclose(network(X).asnumpy(), expected.asnumpy(), rtol=1e-5)


@pytest.mark.parametrize(
    "action",
    [
        {"replace": {"layer": "ops.Tanh()"}},
        {"replace": {"layer": "nn.Tanh()"}},
        {"replace": {"call": "ops.tanh($0)"}},
        {"insert_after": {"call": "ops.tanh($0)"}},
    ],
)
def test_a_primitive_is_edited(optimise, action):
    net, copy = optimise({"match": {"type": "ops.ReLU"}, **action})
    x = net.norm(net.conv(X))
    assert_gives(copy, ops.relu(ops.tanh(x if "replace" in action else ops.relu(x)) - 0.1) + 1)


def test_the_method_of_a_base_is_edited(optimise):
    net, copy = optimise({"match": {"type": "ops.relu"}, "replace": {"call": "ops.sin($0)"}})
    assert_gives(copy, ops.sin(net.act(net.norm(net.conv(X))) - 0.1) + 1)


def test_set_args_keeps_the_other_arguments_and_the_weights(optimise):
    net, copy = optimise({"match": {"type": "nn.BatchNorm2d"}, "set_args": {"eps": "0.5"}})
    assert (copy.norm.momentum, copy.norm.gamma.requires_grad) == (net.norm.momentum, False)
    assert copy.norm.moving_mean is net.norm.moving_mean
    assert peer.keys(copy) == peer.keys(net)
    assert_gives(copy, ops.relu(net.act(nn.BatchNorm2d(2, eps=0.5)(net.conv(X))) - 0.1) + 1)


def test_args_carries_the_arguments(optimise):
    rule = {"match": {"type": "nn.Conv2d"}, "replace": {"layer": "nn.Conv2d($args, dilation=2)"}}
    conv = optimise(rule)[1].conv
    assert (conv.kernel_size, conv.stride, conv.dilation) == ((3, 3), (2, 2), (2, 2))
    assert conv.has_bias


@pytest.mark.parametrize("match", [{"type": "nn.Conv2d"}, {"node": "conv"}])
def test_new_parameters_can_be_saved_and_trained(optimise, tmp_path, match):
    net, copy = optimise({"match": match, "replace": {"layer": "Scaled($layer)"}})
    names = [parameter.name for parameter in copy.get_parameters()]
    assert len(set(names)) == len(names) == len(list(net.get_parameters())) + 4
    mindspore.save_checkpoint(copy, str(tmp_path / "copy.ckpt"))
    assert set(mindspore.load_checkpoint(str(tmp_path / "copy.ckpt"))) == set(names)
    gradients = mindspore.grad(copy, None, copy.trainable_params())(X)
    assert len(gradients) == 4
    assert all(gradient.abs().sum() > 0 for gradient in gradients)


@pytest.mark.parametrize("action", ["insert_after", "replace"])
@pytest.mark.parametrize("built_in_training", [True, False])
def test_a_template_follows_the_training_flag(graftd, tmp_path, action, built_in_training):
    rule = {"match": {"type": "nn.Conv2d"}, action: {"call": "$0 if self.training else $0 * 0"}}
    module = load_module(tmp_path, graftd.rewrite(SOURCE, style="opt", rules=[rule])["code"])
    copy = module.NetOpt(module.Net().set_train(built_in_training))
    assert copy.conv(X).asnumpy().any() == built_in_training
    assert copy.set_train(True).conv(X).asnumpy().any()
    assert not copy.set_train(False).conv(X).asnumpy().any()


HOOKED = """from mindspore import nn


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()
        self.act.register_forward_hook(lambda layer, inputs, output: output * 2)

    def construct(self, x):
        return self.act(x)
"""


def test_a_hooked_layer_keeps_its_edit_or_refuses_to_compile(graftd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MindSpore dumps a graph that fails into the current folder
    rule = {"match": {"type": "nn.ReLU"}, "insert_after": {"call": "$0 + 100"}}
    reply = graftd.rewrite(HOOKED, style="opt", rules=[rule])
    assert [each["code"] for each in reply["diagnostics"]] == ["not-scriptable"]
    module, x = load_module(tmp_path, reply["code"]), mindspore.Tensor([1.0])
    assert module.NetOpt(module.Net())(x).item() == 102
    with pytest.raises(RuntimeError, match="has a hook"):
        peer.run_compiled(module.NetOpt(module.Net()), [x])
