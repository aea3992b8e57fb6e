"""Live PyTorch networks."""

from __future__ import annotations

import collections
import copy
import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

import torch
from torch import nn
from torch.nn.utils import parametrize

from graft.live.framework import Framework


class Torch(Framework):
    name = "torch"
    entry = "forward"
    base = nn.Module
    tensor = torch.Tensor
    names = {"torch": torch, "nn": nn, "F": nn.functional}
    children_attribute = "_modules"
    hook_tables = (
        "_forward_pre_hooks",
        "_forward_pre_hooks_with_kwargs",
        "_forward_hooks",
        "_forward_hooks_with_kwargs",
        "_forward_hooks_always_called",
    )

    def own_state(self, layer: Any) -> list[dict[str, Any]]:
        return [layer._parameters, layer._buffers]

    def state(self, network: Any) -> dict[str, Any]:
        return {
            key: value
            for key, value in network.state_dict(keep_vars=True).items()
            if isinstance(value, torch.Tensor)
        }

    def assign(self, target: Any, value: Any) -> None:
        with torch.no_grad():
            target.copy_(value)

    def normal(self, shape: Sequence[int], seed: int) -> Any:
        return torch.randn(tuple(shape), generator=torch.Generator().manual_seed(seed))

    def seed(self, seed: int) -> None:
        # `manual_seed` also queues a stack trace for each accelerator that is not there.
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_initialized():
            torch.cuda.manual_seed_all(seed)

    def set_training(self, network: Any, training: bool) -> None:
        network.train(training)

    def call(
        self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any], seed: int
    ) -> Any:
        self.seed(seed)
        with torch.no_grad():
            return network(*copy.deepcopy(inputs), **copy.deepcopy(keywords))

    def copy(self, tensor: Any) -> Any:
        return tensor.detach().clone()

    def equal(self, left: Any, right: Any) -> bool:
        return bool(torch.equal(left, right))

    def numbers(self, tensor: Any) -> Any:
        plain = tensor.detach().cpu()
        plain = plain.dequantize() if plain.is_quantized else plain.to_dense()
        return (torch.view_as_real(plain.resolve_conj()) if plain.is_complex() else plain).double()

    def sample(
        self, network: Any, sizes: Sequence[int], dtype: str | None, limit: int, seed: int
    ) -> Any:
        first = next((p for p in network.parameters() if p.is_floating_point()), torch.empty(0))
        kind = getattr(torch, dtype) if dtype else first.dtype
        if kind.is_floating_point:
            return self.normal(sizes, seed).to(first.device, kind)
        values = torch.randint(limit, tuple(sizes), generator=torch.Generator().manual_seed(seed))
        return values.to(first.device, kind)

    def differentiate(
        self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> bool:
        with torch.enable_grad():
            outputs = self.leaves(network(*copy.deepcopy(inputs), **copy.deepcopy(keywords)))
            sums = [each.sum().real for each in outputs if getattr(each, "requires_grad", False)]
            if sums:
                torch.autograd.backward(sums)
        network.zero_grad()
        return bool(sums)

    def is_parameter(self, tensor: Any) -> bool:
        return isinstance(tensor, nn.Parameter)

    def running_statistics(self, layer: Any) -> tuple[Any, Any] | None:
        found = layer._buffers.get("running_mean"), layer._buffers.get("running_var")
        return found if all(each is not None for each in found) else None

    def describe(self, layer: Any) -> str:
        return f"{type(layer).__module__}.{type(layer).__qualname__}({layer.extra_repr()})"

    def restore(self, network: Any, values: Mapping[str, Any]) -> tuple[list[str], list[str]]:
        found = network.load_state_dict(self.with_versions(values, network), strict=False)
        # PyTorch's own loader lets a checkpoint be older than this counter.
        missing = [key for key in found.missing_keys if not key.endswith("num_batches_tracked")]
        state = self.state(network)
        return [key for key in missing if key in state], found.unexpected_keys

    def with_versions(
        self, table: Mapping[str, Any], network: Any, prefix: str = ""
    ) -> Mapping[str, Any]:
        versions = getattr(network.state_dict(keep_vars=True), "_metadata", {})
        found = collections.OrderedDict(
            (name, value.detach() if isinstance(value, nn.Parameter) else value)
            for name, value in table.items()
        )
        vars(found)["_metadata"] = {f"{prefix}{k}".rstrip("."): v for k, v in versions.items()}
        return found

    def read_checkpoint(self, path: str) -> Any:
        if path.endswith(".safetensors"):
            return import_module("safetensors.torch").load_file(path)
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError:
            raise ValueError(
                "PyTorch's safe loader refuses it. If it holds a whole model, or other objects "
                "than tensors, save its `state_dict()` in a file of its own"
            ) from None

    def write_checkpoint(self, content: Mapping[str, Any], path: str) -> None:
        if not path.endswith(".safetensors"):
            torch.save(content, path)
            return
        # The format has no tied tensors.
        apart = {k: v.clone(memory_format=torch.contiguous_format) for k, v in content.items()}
        import_module("safetensors.torch").save_file(apart, path, {"format": "pt"})

    def has_values(self, tensor: Any) -> bool:
        return not nn.parameter.is_lazy(tensor)

    def beside(self, tensor: Any, other: Any) -> Any:
        return tensor.to(other.device)

    def signature(self, function: Callable[..., Any]) -> inspect.Signature | None:
        """A function that is written in C++ has a stand-in with its parameters."""
        stand_ins = torch.overrides.get_testing_overrides
        return super().signature(function) or super().signature(stand_ins().get(function))

    def inherit(self, new: Any, old: Any) -> None:
        super().inherit(new, old)
        for name, steps in getattr(old, "parametrizations", {}).items():
            if _same_shape(new._parameters.get(name), getattr(old, name)):
                parametrize.register_parametrization(new, name, steps[0], unsafe=True)
                new.parametrizations[name] = steps
        # `weight_norm`, `spectral_norm` and pruning compute `weight` from `weight_g` and the like.
        for name in list(new._parameters):
            if _same_shape(new._parameters[name], vars(old).get(name)):
                delattr(new, name)
                setattr(new, name, getattr(old, name))
                for ours, theirs in zip(self.own_state(new), self.own_state(old)):
                    ours.update({k: v for k, v in theirs.items() if k.startswith(f"{name}_")})

    def match_precision(self, new: Any, old: Any) -> None:
        if (first := next(old.parameters(), None)) is not None and first.is_floating_point():
            new.to(first.device, first.dtype)

    def statistics(self, network: Any) -> list[Any]:
        return [each for each in network.buffers() if not nn.parameter.is_lazy(each)]


def _same_shape(left: Any, right: Any) -> bool:
    return left is not None and isinstance(right, torch.Tensor) and left.shape == right.shape


FRAMEWORK = Torch()
