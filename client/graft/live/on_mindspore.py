"""Live MindSpore networks."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import mindspore
import numpy
from mindspore import mint, nn, ops

from graft.live.framework import Framework


class MindSpore(Framework):
    name = "mindspore"
    entry = "construct"
    base = nn.Cell
    tensor = mindspore.Tensor
    names = {
        "mindspore": mindspore,
        "ms": mindspore,
        "nn": nn,
        "ops": ops,
        "mint": mint,
        "P": ops.operations,
    }
    children_attribute = "_cells"
    hook_tables = (
        "_forward_pre_hook",
        "_forward_pre_hook_with_kwargs",
        "_forward_hook",
        "_forward_hook_with_kwargs",
        "_forward_hook_always_called",
    )

    def own_state(self, layer: Any) -> list[dict[str, Any]]:
        return [layer._params, layer._buffers]

    def state(self, network: Any) -> dict[str, Any]:
        return {
            f"{path}.{name}".lstrip("."): value
            for path, layer in self.walk(network)
            for table in self.own_state(layer)
            for name, value in table.items()
            if value is not None and name not in layer._non_persistent_buffers_set
        }

    def assign(self, target: Any, value: Any) -> None:
        value = self.copy(value).astype(target.dtype)
        if isinstance(target, mindspore.Parameter):
            target.set_data(value)
        else:
            target.assign_value(value)

    def normal(self, shape: Sequence[int], seed: int) -> Any:
        values = numpy.random.default_rng(seed).standard_normal(tuple(shape))
        return mindspore.Tensor(values, mindspore.float32)

    def seed(self, seed: int) -> None:
        mindspore.set_seed(seed)
        mindspore.manual_seed(seed)

    def set_training(self, network: Any, training: bool) -> None:
        network.set_train(training)

    def call(
        self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any], seed: int
    ) -> Any:
        self.seed(seed)
        for _, layer in self.walk(network):
            # It takes its seed when its primitive is built.
            if isinstance(layer, nn.Dropout) and layer.training:
                layer.dropout = ops.Dropout(layer.dropout.keep_prob, Seed0=1, Seed1=seed)
        return network(*self._copies(inputs), **keywords)

    def copy(self, tensor: Any) -> Any:
        return mindspore.Tensor(tensor.asnumpy().copy())

    def equal(self, left: Any, right: Any) -> bool:
        return bool(numpy.array_equal(left.asnumpy(), right.asnumpy()))

    def numbers(self, tensor: Any) -> Any:
        plain = tensor.float() if tensor.dtype == mindspore.bfloat16 else tensor
        values = numpy.atleast_1d(plain.asnumpy())
        parts = numpy.stack([values.real, values.imag]) if numpy.iscomplexobj(values) else values
        return parts.astype(numpy.float64)

    def sample(
        self, network: Any, sizes: Sequence[int], dtype: str | None, limit: int, seed: int
    ) -> Any:
        kinds = (each.dtype for each in network.get_parameters() if each.is_floating_point())
        if dtype is None or "float" in dtype:
            kind = getattr(mindspore, dtype) if dtype else next(kinds, mindspore.float32)
            return self.normal(sizes, seed).astype(kind)
        values = numpy.random.default_rng(seed).integers(limit, size=tuple(sizes))
        return mindspore.Tensor(numpy.asarray(values, dtype))

    def differentiate(
        self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> bool:
        def total() -> Any:
            outputs = self.leaves(network(*self._copies(inputs), **keywords))
            tensors = (each for each in outputs if isinstance(each, self.tensor))
            return sum(each.sum() for each in tensors if each.is_floating_point())

        if weights := network.trainable_params():
            # Operators run in the background, and fail only when a value is asked for.
            for gradient in mindspore.grad(total, None, weights)():
                gradient.asnumpy()
        return bool(weights)

    def _copies(self, inputs: Sequence[Any]) -> list[Any]:
        return [self.copy(each) if isinstance(each, self.tensor) else each for each in inputs]

    def is_parameter(self, tensor: Any) -> bool:
        return isinstance(tensor, mindspore.Parameter) and tensor.requires_grad

    def running_statistics(self, layer: Any) -> tuple[Any, Any] | None:
        for names in (("moving_mean", "moving_variance"), ("running_mean", "running_var")):
            mean, variance = (getattr(layer, name, None) for name in names)
            if isinstance(mean, self.tensor) and isinstance(variance, self.tensor):
                return mean, variance
        return None

    def describe(self, layer: Any) -> str:
        plain = (bool, int, float, str)
        names = inspect.signature(type(layer).__init__).parameters
        settings = {n: v for n, v in vars(layer).items() if n in names and isinstance(v, plain)}
        return f"{type(layer).__module__}.{type(layer).__qualname__}({settings})"

    def stored_names(self, network: Any) -> dict[str, str]:
        """A parameter has a name of its own, which need not be its path."""
        return {
            key: value.name if isinstance(value, mindspore.Parameter) else key
            for key, value in self.state(network).items()
        }

    def restore(self, network: Any, values: Mapping[str, Any]) -> tuple[list[str], list[str]]:
        """MindSpore keeps the optimizer's tensors in the same table, and refuses none."""
        state = self.state(network)
        for key in state.keys() & values.keys():
            if state[key].shape != values[key].shape:
                raise ValueError(f"{key} has the shape {values[key].shape}, not {state[key].shape}")
            self.assign(state[key], values[key])
        return [key for key in state if key not in values], []

    def read_checkpoint(self, path: str) -> Any:
        return mindspore.load_checkpoint(path, format=_format_of(path))

    def write_checkpoint(self, content: Mapping[str, Any], path: str) -> None:
        tensors = [{"name": k, "data": v} for k, v in content.items() if isinstance(v, self.tensor)]
        texts = {name: value for name, value in content.items() if isinstance(value, str)}
        mindspore.save_checkpoint(tensors, path, append_dict=texts or None, format=_format_of(path))

    def put(self, holder: Any, name: str, layer: Any) -> None:
        super().put(holder, name, layer)
        if isinstance(holder, nn.SequentialCell):
            holder.cell_list = list(holder._cells.values())


def _format_of(path: str) -> str:
    suffix = path.rpartition(".")[2]
    if suffix not in ("ckpt", "safetensors"):
        raise ValueError("the name of a MindSpore checkpoint ends in .ckpt or .safetensors")
    return suffix


FRAMEWORK = MindSpore()
