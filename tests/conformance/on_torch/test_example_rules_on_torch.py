"""Each example rule file, against the same edit made on the live network."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from support.rule_checks import EXAMPLES, edited, example_rules, imported

SOURCE = (EXAMPLES / "torch_net.py").read_text()
X = torch.linspace(-9, 9, 2 * 3 * 6 * 6).reshape(2, 3, 6, 6).sin()


@pytest.fixture
def pair(graftd, tmp_path, monkeypatch):
    """Builds the original and the rewritten network, with equal weights in equal order."""
    monkeypatch.syspath_prepend(EXAMPLES)

    def build(name, warnings=()):
        code = edited(graftd, SOURCE, *example_rules(name), warnings=warnings)
        torch.manual_seed(0)
        original, net = imported(SOURCE, tmp_path).Net(), imported(code, tmp_path).Net()
        original(X)  # so that the running statistics are not the initial ones
        weights = original.state_dict()
        if warnings:
            weights = dict(zip(net.state_dict(), weights.values(), strict=True))
        net.load_state_dict(weights)
        return original.eval(), net.eval()

    return build


def by_hand(net, act=F.relu, head=None):
    x = act(net.stem[1](net.stem[0](X)))
    for block in net.blocks:
        x = act(x + block.norm(block.conv(x)))
    return (head or net.head)(x.mean((2, 3)))


def test_swap_activation(pair):
    original, net = pair("swap_activation")
    torch.testing.assert_close(net(X), by_hand(original, F.gelu))
    assert not torch.allclose(net(X), original(X))


def test_strip_dropout(pair):
    original, net = pair("strip_dropout")
    torch.testing.assert_close(net.train()(X), by_hand(original.train()))
    assert not torch.allclose(net(X), original(X))


def test_fake_quantise(pair):
    original, net = pair("fake_quantise", ["checkpoint-keys-change"])
    plain = original(X)

    def quantise(_module, _inputs, y):
        scale = y.abs().max() / 127
        return torch.round(y / scale) * scale

    for layer in original.modules():
        if isinstance(layer, (nn.Conv2d, nn.Linear)):
            layer.register_forward_hook(quantise)
    torch.testing.assert_close(net(X), original(X))
    assert not torch.allclose(net(X), plain)


def test_mixed_precision(pair):
    original, net = pair("mixed_precision")
    plain = original(X)
    head = original.head.bfloat16()
    torch.testing.assert_close(net(X), by_hand(original, head=lambda x: head(x.bfloat16()).float()))
    assert not torch.equal(net(X), plain)


def test_fuse_conv_bn(pair):
    original, net = pair("fuse_conv_bn", ["checkpoint-keys-change"])
    norms = [layer for layer in net.modules() if isinstance(layer, nn.BatchNorm2d)]
    for norm in norms:
        norm.register_forward_hook(lambda *_: pytest.fail("a batch norm ran on its own"))
    assert len(norms) == 3
    torch.testing.assert_close(net(X), original(X))


def test_checkpoint_blocks(pair):
    original, net = pair("checkpoint_blocks")
    runs = []
    for block in net.blocks:
        block.conv.register_forward_hook(lambda *_: runs.append(1))
    for each in (original, net):
        each(X).sum().backward()
    assert len(runs) == 2 * len(net.blocks)
    torch.testing.assert_close(net.stem[0].weight.grad, original.stem[0].weight.grad)


def test_extra_feature(pair):
    original, net = pair("extra_feature", warnings=["stale-annotation"])
    torch.testing.assert_close(net(X), (original(X), original.stem(X)))


def test_forbid_layer(graftd):
    rules = example_rules("forbid_layer")
    (error,) = graftd.rewrite(SOURCE, rules=rules, status=422)["diagnostics"]
    assert "nn.Dropout2d" in SOURCE.splitlines()[error["line"] - 1]
    graftd.rewrite(SOURCE, rules=example_rules("strip_dropout") + rules)
