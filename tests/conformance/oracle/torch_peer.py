"""Building, walking and running live PyTorch networks."""

import copy
from unittest import mock

import torch
from torch import nn

NAME = "torch"
TANH = "torch.tanh"
SUBCLASSES = False
tanh = torch.tanh
INITIALISERS = (
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "trunc_normal_",
    "uniform_",
    "xavier_uniform_",
)

# What importing a module leaves in the framework under the module's name.
REGISTRIES = (
    torch._jit_internal._overloaded_methods,
    torch._jit_internal._overloaded_method_class_fileno,
)

torch.set_num_threads(1)


def tensor(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(1))


def prepared(build):
    """A zeroed weight would hide whatever comes before it."""
    torch.manual_seed(0)
    network = build()
    with torch.no_grad():
        for parameter in network.parameters():
            if not parameter.any():
                parameter.normal_(std=0.1)
    return network


def without_initialisation():
    """For a network whose weights are about to be loaded."""
    skipped = dict.fromkeys(INITIALISERS, lambda tensor, *_, **__: tensor)
    return mock.patch.multiple(nn.init, **skipped)


def keys(network):
    return list(network.state_dict())


def load_by_path(network, source):
    network.load_state_dict(source.state_dict(), strict=True, assign=True)


def flatten(output):
    if isinstance(output, dict):
        output = list(output.values())
    if isinstance(output, (list, tuple)):
        return [leaf for item in output for leaf in flatten(item)]
    return [] if output is None else [output.detach().clone()]


def run(network, inputs, training=True):
    """Every Dropout drops, even one that the model's configuration turns off."""
    network.train(training)
    for layer in network.modules():
        if isinstance(layer, nn.Dropout) and layer.p == 0:
            layer.p = 0.25
    torch.manual_seed(2)
    with torch.no_grad():
        return flatten(network(*copy.deepcopy(inputs)))


def same(left, right):
    assert left, "the network gave no tensor"
    return len(left) == len(right) and all(map(torch.equal, left, right))


def layers(network):
    """Each layer with its holder and its name there; a shared one comes once for each."""
    return [
        (holder, name, layer)
        for holder in network.modules()
        for name, layer in holder._modules.items()
        if layer is not None
    ]


def put(holder, name, layer):
    """A holder may also keep its layers in a plain list, and run them from there."""
    for items in vars(holder).values():
        if isinstance(items, list):
            items[:] = [layer if item is holder._modules[name] else item for item in items]
    holder._modules[name] = layer


def run_compiled(network, inputs):
    """Under TorchScript, in evaluation mode."""
    with torch.no_grad():
        return flatten(torch.jit.script(network.eval())(*copy.deepcopy(inputs)))


def close(left, right):
    pairs = zip(left, right, strict=True)
    return all(torch.allclose(a, b, rtol=1e-4, atol=1e-5) for a, b in pairs)
