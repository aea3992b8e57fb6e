"""What differs between the frameworks, behind one interface."""

from __future__ import annotations

import abc
import copy
import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

NAMES = ("torch", "mindspore")


class Framework(abc.ABC):
    """`names` are the short names that rules use, and `entry` is the forward method."""

    name: str
    entry: str
    base: Any
    tensor: Any
    names: dict[str, Any]
    children_attribute: str
    hook_tables: Sequence[str]

    @abc.abstractmethod
    def own_state(self, layer: Any) -> list[dict[str, Any]]:
        """The layer's own tables of parameters and of buffers."""

    @abc.abstractmethod
    def state(self, network: Any) -> dict[str, Any]:
        """What a checkpoint holds, by path. A tied tensor comes once for each of its paths."""

    @abc.abstractmethod
    def assign(self, target: Any, value: Any) -> None:
        """Overwrites a parameter or buffer with a tensor's values."""

    @abc.abstractmethod
    def normal(self, shape: Sequence[int], seed: int) -> Any: ...

    @abc.abstractmethod
    def seed(self, seed: int) -> None: ...

    @abc.abstractmethod
    def set_training(self, network: Any, training: bool) -> None: ...

    @abc.abstractmethod
    def call(
        self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any], seed: int
    ) -> Any:
        """One forward pass, on copies of the inputs, with the random numbers of that seed."""

    @abc.abstractmethod
    def copy(self, tensor: Any) -> Any: ...

    @abc.abstractmethod
    def equal(self, left: Any, right: Any) -> bool: ...

    @abc.abstractmethod
    def numbers(self, tensor: Any) -> Any:
        """Its values as an array of 64-bit reals, which has NumPy's operators."""

    @abc.abstractmethod
    def sample(
        self, network: Any, sizes: Sequence[int], dtype: str | None, limit: int, seed: int
    ) -> Any:
        """A random input for the network. Integers lie below `limit`."""

    @abc.abstractmethod
    def differentiate(
        self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> bool:
        """A forward and a backward pass. False if no output has a gradient."""

    @abc.abstractmethod
    def is_parameter(self, tensor: Any) -> bool: ...

    @abc.abstractmethod
    def running_statistics(self, layer: Any) -> tuple[Any, Any] | None:
        """A batch norm's mean and variance."""

    @abc.abstractmethod
    def describe(self, layer: Any) -> str:
        """Its class and its settings."""

    @abc.abstractmethod
    def restore(self, network: Any, values: Mapping[str, Any]) -> tuple[list[str], list[str]]:
        """Loads values by path. Returns the paths that get none, and the names that a strict
        load would refuse."""

    @abc.abstractmethod
    def read_checkpoint(self, path: str) -> Any:
        """With a loader that runs none of the file's code."""

    @abc.abstractmethod
    def write_checkpoint(self, content: Mapping[str, Any], path: str) -> None: ...

    def stored_names(self, network: Any) -> dict[str, str]:
        """By path, each tensor's name in a checkpoint."""
        return {key: key for key in self.state(network)}

    def with_versions(
        self, table: Mapping[str, Any], network: Any, prefix: str = ""
    ) -> Mapping[str, Any]:
        """The table, with what the framework's loader wants to know of the layers."""
        return table

    def has_values(self, tensor: Any) -> bool:
        return True

    def beside(self, tensor: Any, other: Any) -> Any:
        """The tensor on the other's device."""
        return tensor

    def identity(self) -> Any:
        return self.names["nn"].Identity()

    def children(self, layer: Any) -> dict[str, Any]:
        return getattr(layer, self.children_attribute)  # type: ignore[no-any-return]

    def put(self, holder: Any, name: str, layer: Any) -> None:
        self.children(holder)[name] = layer

    def is_sequence(self, layer: Any) -> bool:
        """Whether it runs its children one after another."""
        nn = self.names["nn"]
        sequence = getattr(nn, "SequentialCell", None) or nn.Sequential
        return getattr(type(layer), self.entry) is getattr(sequence, self.entry)

    def owns(self, thing: Any) -> bool:
        return str(getattr(thing, "__module__", "")).partition(".")[0] == self.name

    def signature(self, function: Callable[..., Any]) -> inspect.Signature | None:
        try:
            return inspect.signature(function)
        except (TypeError, ValueError):
            return None

    def inherit(self, new: Any, old: Any) -> None:
        """Gives a replacement what the constructor added to the layer that it replaces."""
        for name in self.hook_tables:
            getattr(new, name, {}).update(getattr(old, name, {}))

    def move_hooks(self, source: Any, target: Any) -> None:
        for name in self.hook_tables:
            getattr(target, name, {}).update(getattr(source, name, {}))
            getattr(source, name, {}).clear()

    def match_precision(self, new: Any, old: Any) -> None:  # noqa: B027
        """Gives a replacement the type and device of the layer that it replaces."""

    def walk(self, network: Any, path: str = "") -> Iterator[tuple[str, Any]]:
        """Each layer with its path, the network first. A shared one comes once for each path."""
        seen: list[Any] = []

        def below(layer: Any, path: str) -> Iterator[tuple[str, Any]]:
            yield path, layer
            seen.append(layer)
            for name, child in self.children(layer).items():
                if child is not None and not any(child is each for each in seen):
                    yield from below(child, f"{path}.{name}".lstrip("."))
            seen.pop()

        return below(network, path)

    def tensors(self, value: Any) -> list[Any]:
        """Copies of the tensors and numbers in an output, however it is nested."""
        return [
            self.copy(each) if isinstance(each, self.tensor) else self.normal([1], 0) * 0 + each
            for each in self.leaves(value)
        ]

    def leaves(self, value: Any) -> list[Any]:
        if isinstance(value, (self.tensor, bool, int, float)):
            return [value]
        if isinstance(value, Mapping):
            value = list(value.values())
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = [getattr(value, field.name) for field in dataclasses.fields(value)]
        if isinstance(value, (list, tuple)):
            return [leaf for item in value for leaf in self.leaves(item)]
        return []

    def run(
        self,
        network: Any,
        inputs: Sequence[Any],
        training: bool,
        keywords: Mapping[str, Any] | None = None,
        seed: int = 2,
    ) -> list[Any]:
        """The output's tensors. Running statistics are as they were afterwards."""
        self.set_training(network, training)
        statistics = [(each, self.copy(each)) for each in self.statistics(network) if training]
        try:
            return self.tensors(self.call(network, inputs, copy.copy(keywords or {}), seed))
        finally:
            for target, value in statistics:
                self.assign(target, value)

    def statistics(self, network: Any) -> list[Any]:
        """The state that a forward pass may change."""
        return [each for each in self.state(network).values() if not self.is_trained(each)]

    def is_trained(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad)


def framework_named(name: str) -> Framework:
    return import_module(f"graft.live.on_{name}").FRAMEWORK  # type: ignore[no-any-return]


def framework_of(network: Any) -> Framework | None:
    found = (framework_named(name) for name in NAMES if name in sys.modules)
    return next((each for each in found if isinstance(network, each.base)), None)
