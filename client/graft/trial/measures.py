"""Weights that let a fault show, and the differences by which it does."""

from __future__ import annotations

import dataclasses
import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from graft.live.framework import Framework
from graft.trial.subject import Subject

# Shares of an output's largest value. Another order of operations may use the whole of one.
_TOLERANCES = {"bfloat16": 5e-2, "float16": 1e-2, "float": 1e-4, "complex": 1e-4}
_EXACT_SHARE = 0.1
_FEWEST_SAMPLES = 32
# A mask such as -1e9, where both outputs have it, says nothing of their size.
_LEAST_MASK = 1e4


@dataclasses.dataclass(frozen=True)
class Spread:
    """How a tensor's values lie, which is what two builds have in common."""

    mean: float
    deviation: float
    size: int

    @classmethod
    def of(cls, framework: Framework, tensor: Any) -> Spread:
        values, size = framework.numbers(tensor), math.prod(tensor.shape)
        mean = float(values.mean()) if size else 0.0
        return cls(mean, math.sqrt(float(((values - mean) ** 2).mean())) if size else 0.0, size)

    @property
    def is_constant(self) -> bool:
        return self.deviation <= 1e-9 * abs(self.mean)

    @property
    def is_telling(self) -> bool:
        return self.is_constant or self.size >= _FEWEST_SAMPLES

    def is_like(self, other: Spread, standard_errors: float) -> bool:
        error = max(self.deviation, other.deviation) / math.sqrt(self.size or 1)
        gap = max(abs(self.mean - other.mean), abs(self.deviation - other.deviation))
        return gap <= standard_errors * error + 1e-6 * abs(self.mean)


def spreads(subject: Subject) -> dict[str, Spread]:
    return {key: Spread.of(subject.framework, each) for key, each in subject.state().items()}


def unsettle(framework: Framework, tensors: Mapping[str, Any]) -> None:
    """Adds noise to parameters that start as a constant. A zero would hide what comes before it."""
    for key, tensor in tensors.items():
        is_weight = framework.is_parameter(tensor) and "float" in str(tensor.dtype).lower()
        if is_weight and Spread.of(framework, tensor).is_constant:
            framework.assign(tensor, tensor + _noise(framework, key, tensor) * 0.1)


def calibrate(subject: Subject) -> None:
    """Gives untrained batch norms statistics of the size of their inputs.

    With a variance of 1, the input of a deep network fades away, and only its last biases reach
    the output.
    """
    framework = subject.framework
    untrained = {
        id(layer): (path, *found)
        for path, layer in subject.walk()
        if (found := framework.running_statistics(layer))
        and all(Spread.of(framework, each).is_constant for each in found)
    }

    def fit(layer: Any, inputs: Sequence[Any]) -> None:
        if id(layer) in untrained and inputs and isinstance(inputs[0], framework.tensor):
            path, mean, variance = untrained.pop(id(layer))
            spread = Spread.of(framework, inputs[0])
            size = math.hypot(spread.mean, spread.deviation) or 1.0
            framework.assign(mean, _noise(framework, path, mean) * (0.1 * size))
            framework.assign(
                variance, (_noise(framework, f"{path}.", mean).abs() * 0.2 + 0.8) * size**2
            )

    if untrained and subject.inputs:
        with subject.watching(fit):
            subject.rehearse()


def _noise(framework: Framework, key: str, like: Any) -> Any:
    return framework.beside(framework.normal(like.shape, zlib.crc32(key.encode())), like)


@dataclasses.dataclass(frozen=True)
class Difference:
    """`fault` says how the outputs differ by more than rounding, if they do."""

    largest: float
    fault: str | None = None

    @classmethod
    def of(
        cls, framework: Framework, found: Sequence[Any], wanted: Sequence[Any], is_exact: bool
    ) -> Difference:
        if len(found) != len(wanted):
            return cls(math.inf, f"there are {len(found)} outputs in place of {len(wanted)}")
        each = [cls._of_one(framework, *pair, is_exact) for pair in zip(found, wanted)]
        faults = [one for one in each if one.fault]
        return max(faults or each, key=lambda one: one.largest, default=cls(0.0))

    @classmethod
    def _of_one(cls, framework: Framework, found: Any, wanted: Any, is_exact: bool) -> Difference:
        forms = [f"{each.dtype} of shape {tuple(each.shape)}" for each in (found, wanted)]
        if forms[0] != forms[1]:
            return cls(math.inf, f"an output is {forms[0]} in place of {forms[1]}")
        ours, theirs = framework.numbers(found), framework.numbers(wanted)
        is_finite = abs(theirs) < math.inf
        is_same = (ours == theirs) | (ours != ours) & (theirs != theirs)
        if not (is_same | is_finite & (abs(ours) < math.inf)).all():
            return cls(math.inf, "the outputs differ in values that are not finite")
        if not is_finite.any():
            return cls(0.0)
        largest = float(abs(ours[is_finite] - theirs[is_finite]).max())
        is_value = is_finite & ~(is_same & (abs(theirs) >= _LEAST_MASK))
        size = float(abs(theirs[is_value]).max()) if is_value.any() else 0.0
        kind = str(wanted.dtype).lower()
        share = next((share for name, share in _TOLERANCES.items() if name in kind), 0.0)
        if largest <= size * share * (_EXACT_SHARE if is_exact else 1):
            return cls(largest)
        return cls(
            largest, f"the outputs differ by up to {largest:.2g}, in values up to {size:.2g}"
        )


def has_numbers(framework: Framework, outputs: Sequence[Any]) -> bool:
    """Whether there is anything to compare."""
    return any(bool((abs(framework.numbers(each)) < math.inf).any()) for each in outputs)
