"""Live PyTorch networks."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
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

    def call(self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        self.seed(2)
        with torch.no_grad():
            return network(*copy.deepcopy(inputs), **copy.deepcopy(keywords))

    def copy(self, tensor: Any) -> Any:
        return tensor.detach().clone()

    def equal(self, left: Any, right: Any) -> bool:
        return bool(torch.equal(left, right))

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
