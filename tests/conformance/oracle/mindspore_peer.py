"""Building, walking and running live MindSpore networks."""

import contextlib

import mindspore
import numpy
from mindspore import nn, ops

NAME = "mindspore"
TANH = "ops.tanh"
SUBCLASSES = True  # mindcv builds only its own subclass of Dropout
tanh = ops.tanh
REGISTRIES = ()

# Idle threads spin, which costs several times the work itself on small inputs.
mindspore.runtime.dispatch_threads_num(1)
mindspore.device_context.cpu.op_tuning.threads_num(1)
mindspore.runtime.launch_blocking()


def tensor(*shape):
    values = numpy.random.default_rng(1).standard_normal(shape, numpy.float32)
    return mindspore.Tensor(values)


def prepared(build):
    """A zeroed weight would hide whatever comes before it."""
    mindspore.set_seed(0)
    random = numpy.random.default_rng(0)
    network = build()
    network.init_parameters_data()
    for parameter in network.trainable_params():
        if not parameter.asnumpy().any():
            values = random.normal(0, 0.1, parameter.shape)
            parameter.set_data(mindspore.Tensor(values, parameter.dtype))
    return network


def without_initialisation():
    """MindSpore initialises a parameter only when it is first read."""
    return contextlib.nullcontext()


def keys(network):
    """Checkpoints go by a parameter's name, `state_dict` by its path."""
    return [(path, parameter.name) for path, parameter in network.parameters_and_names()]


def load_by_path(network, source):
    weights = dict(source.parameters_and_names())
    targets = dict(network.parameters_and_names())
    assert targets.keys() == weights.keys()
    for path, target in targets.items():
        target.set_data(mindspore.Tensor(weights[path].asnumpy()))


def flatten(output):
    if isinstance(output, dict):
        output = list(output.values())
    if isinstance(output, (list, tuple)):
        return [leaf for item in output for leaf in flatten(item)]
    return [] if output is None else [output.asnumpy().copy()]


def run(network, inputs, training=True):
    """Every Dropout drops, even one that the model's configuration turns off. It takes its seed
    when its primitive is built, so each gets a new one."""
    network.set_train(training)
    mindspore.set_seed(2)
    for _, layer in network.cells_and_names():
        if isinstance(layer, nn.Dropout):
            layer.p, layer.keep_prob = 0.25, 0.75
            layer.dropout = ops.Dropout(0.75, Seed0=1, Seed1=2)
    return flatten(network(*inputs))


def same(left, right):
    assert left, "the network gave no tensor"
    return len(left) == len(right) and all(map(numpy.array_equal, left, right))


def layers(network):
    """Each layer with its holder and its name there; a shared one comes once for each."""
    return [
        (holder, name, layer)
        for _, holder in network.cells_and_names()
        for name, layer in holder._cells.items()
        if layer is not None
    ]


def put(holder, name, layer):
    holder._cells[name] = layer
    if isinstance(holder, nn.SequentialCell):
        holder.cell_list = list(holder._cells.values())


def run_compiled(network, inputs):
    """In graph mode, and in evaluation mode."""
    network.set_train(False)
    mindspore.set_context(mode=mindspore.GRAPH_MODE)
    try:
        return flatten(network(*inputs))
    finally:
        mindspore.set_context(mode=mindspore.PYNATIVE_MODE)


def close(left, right):
    pairs = zip(left, right, strict=True)
    return all(numpy.allclose(a, b, rtol=1e-3, atol=1e-4) for a, b in pairs)
