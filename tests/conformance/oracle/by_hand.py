"""For a check.py: a live edit that is spelled out, and its comparison with the rewritten model."""

import torch
from torch import nn


class Call(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *args):
        return self.function(*args)


def swap(net, kind, make):
    """A layer with several names gets one replacement."""
    made = {}
    for holder in list(net.modules()):
        for name, layer in list(holder._modules.items()):
            if type(layer) is kind:
                if layer not in made:
                    made[layer] = make(layer)
                setattr(holder, name, made[layer])
    return net


def after(net, kind, function):
    for layer in net.modules():
        if type(layer) is kind:
            layer.register_forward_hook(lambda _layer, _inputs, result: function(result))
    return net


def assert_same(live, rewritten, *shapes):
    """In keys, in the number of distinct parameters, and in the outputs of both modes."""
    rewritten.load_state_dict(live.state_dict())
    assert len(list(rewritten.parameters())) == len(list(live.parameters()))
    for training in (True, False):
        results = []
        for net in (live, rewritten):
            torch.manual_seed(0)
            with torch.set_grad_enabled(training):
                results.append(net.train(training)(*(torch.randn(shape) for shape in shapes)))
        torch.testing.assert_close(*results)
