"""Small tensors and layers of each framework, for observe.py to run."""

import abc
import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from generate import Symbol, Table

WIDTH = 4
# Required arguments for which WIDTH will not do.
ARGUMENTS: dict[str, object] = {
    "cutoffs": [2],
    "dim": 1,
    "kernel_size": 1,
    "nhead": 2,
    "num_groups": 2,
    "num_heads": 2,
    "num_layers": 1,
    "padding": 0,
    "unflattened_size": (2, 2),
}
# Optional ones that keep a layer small, or open its fast path.
OPTIONS: dict[str, object] = {
    "batch_first": True,
    "d_model": WIDTH,
    "dim_feedforward": WIDTH,
    "nhead": 2,
    "num_decoder_layers": 1,
    "num_encoder_layers": 1,
}
# Arguments that take a layer, and a class for each.
LAYER_ARGUMENTS = {
    "activation": "ReLU",
    "backbone": "Tanh",
    "custom_decoder": "TransformerDecoder",
    "custom_encoder": "TransformerEncoder",
    "decoder_layer": "TransformerDecoderLayer",
    "encoder_layer": "TransformerEncoderLayer",
    "layer": "Tanh",
    "loss_fn": "L1Loss",
    "module": "Tanh",
    "network": "Tanh",
    "norm": "Tanh",
}


def attempt(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """None if the framework refuses the arguments, as it does most of those that we try."""
    try:
        return function(*args, **kwargs)
    except Exception:
        return None


def split_parameters(signature: str) -> dict[str, str | None]:
    """Each named parameter of one of the table's signatures, with the text of its default."""
    parts = re.findall(r"(?:^|, )(\w+)(?:=(\(.*?\)|\[.*?\]|[^,]*))?", signature)
    return {name: default or None for name, default in parts if not name[0].isdigit()}


class Sampler(abc.ABC):
    element_types: tuple[str, ...]

    def __init__(self, table: Table) -> None:
        self.table = table

    @abc.abstractmethod
    def tensor(self, shape: tuple[int, ...], element_type: str = "float32") -> Any:
        """With elements that differ, of both signs."""

    @abc.abstractmethod
    def is_operation(self, symbol: Symbol) -> bool:
        """Whether a function computes on tensors, and so is harmless to call."""

    @abc.abstractmethod
    def descendants(self, layer: Any) -> dict[str, Any]: ...

    @abc.abstractmethod
    def keys(self, layer: Any) -> frozenset[str]: ...

    @abc.abstractmethod
    def mode(self, layer: Any, training: bool) -> contextlib.AbstractContextManager[object]: ...

    def may_pass(self, value: object, parameter: str) -> bool:
        """Whether it is safe to try the value, which may be quite wrong for the parameter."""
        return True

    def variable(self, tensor: Any) -> Any:
        """The tensor in the form that an assignment to it needs."""
        return tensor

    def needs_result(self, function: Callable[..., Any], given: Any, tail: list[Any]) -> bool:
        """Whether the backward pass fails once the result has been overwritten."""
        return False  # only PyTorch checks

    @functools.cache  # noqa: B019
    def parameters(self, cls: type) -> dict[str, str | None]:
        return split_parameters(self.table.constructor_signature(cls) or "")

    def layer_for(self, parameter: str) -> Any:
        return self.build(self.table.find(f"nn.{LAYER_ARGUMENTS[parameter]}"))

    def build(self, cls: type, **given: Any) -> Any:
        """None if these arguments do not build the class."""
        for name, default in self.parameters(cls).items():
            if name in given:
                continue
            if default is None and name in LAYER_ARGUMENTS:
                given[name] = self.layer_for(name)
            elif default is None:
                given[name] = ARGUMENTS.get(name, WIDTH)
            elif name in OPTIONS:
                given[name] = OPTIONS[name]
        if self.table.symbols[id(cls)].name.endswith(".LayerNorm"):
            given["normalized_shape"] = (WIDTH,)
        return attempt(cls, **given)


class TorchSampler(Sampler):
    element_types = (
        "float16",
        "bfloat16",
        "float64",
        "complex64",
        "int64",
        "int32",
        "int16",
        "int8",
        "uint8",
        "bool",
    )

    def tensor(self, shape: tuple[int, ...], element_type: str = "float32") -> Any:
        torch = self.table.find
        count = torch("Size")(shape).numel()
        return (torch("arange")(count) - 1.5).reshape(shape).to(torch(element_type)).clone()

    def is_operation(self, symbol: Symbol) -> bool:
        extra = ("torch.as_tensor", "torch.asarray")
        return id(symbol.value) in self.table.stand_ins or symbol.name.startswith(
            (*extra, "torch.nn.functional.")
        )

    def needs_result(self, function: Callable[..., Any], given: Any, tail: list[Any]) -> bool:
        def run(overwrites: bool) -> bool:
            with self.table.find("enable_grad")():
                result = function(given.detach().requires_grad_().clone(), *tail)
                (result.mul_(2) if overwrites else result).sum().backward()
            return True

        return bool(attempt(run, overwrites=False) and not attempt(run, overwrites=True))

    def descendants(self, layer: Any) -> dict[str, Any]:
        return {path: child for path, child in layer.named_modules() if path}

    def keys(self, layer: Any) -> frozenset[str]:
        return frozenset(layer.state_dict())

    @contextlib.contextmanager
    def mode(self, layer: Any, training: bool) -> Iterator[None]:
        layer.train(training)
        with self.table.find("set_grad_enabled")(training):
            yield


class MindSporeSampler(Sampler):
    element_types = ("float16", "float64", "complex64", "int64", "int32", "bool")

    def tensor(self, shape: tuple[int, ...], element_type: str = "float32") -> Any:
        import numpy

        numbers = (numpy.arange(numpy.prod(shape)) - 1.5).reshape(shape)
        return self.table.find("Tensor")(numbers.astype(element_type))

    def may_pass(self, value: object, parameter: str) -> bool:
        """Its kernels do not check their arguments, and corrupt memory."""
        if isinstance(value, tuple):
            return len(value) == 3 and parameter == ("input_perm" if 0 in value else "shape")
        if isinstance(value, int):
            return bool(re.match(r"dim|axis|source|destination|chunks|start|length", parameter))
        return parameter in ("p", "value")

    def variable(self, tensor: Any) -> Any:
        return self.table.find("Parameter")(tensor, name="variable")

    def is_operation(self, symbol: Symbol) -> bool:
        first = next(iter(split_parameters(self.table.parameters(symbol))), "")
        takes_tensor = first in ("input", "input_x", "x", "tensor", "variable", "inputs", "value")
        is_local = "comm" not in str(getattr(symbol.value, "__module__", ""))
        homes = ("mindspore.ops.", "mindspore.mint.")
        return takes_tensor and is_local and symbol.name.startswith(homes)

    def descendants(self, layer: Any) -> dict[str, Any]:
        return {path: child for path, child in layer.cells_and_names() if path}

    def keys(self, layer: Any) -> frozenset[str]:
        return frozenset(name for name, _ in layer.parameters_and_names())

    def mode(self, layer: Any, training: bool) -> contextlib.AbstractContextManager[object]:
        layer.set_train(training)
        return contextlib.nullcontext()


SAMPLERS: dict[str, Callable[[Table], Sampler]] = {
    "torch": TorchSampler,
    "mindspore": MindSporeSampler,
}
