"""A model under trial: building it, and running it in the same way each time."""

from __future__ import annotations

import contextlib
import functools
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from graft.live.edit import LiveEdit
from graft.live.framework import NAMES, Framework, framework_named, framework_of
from graft.live.weights import Layout
from graft.trial.job import File, Model, Shape
from graft.trial.pickling import module_named

# `sys.exit` in a model's code must not end the trial.
FAILURES = (Exception, SystemExit)
_LONGEST_ERROR = 400
_REHEARSAL_SEED = 1000


def in_words(error: BaseException) -> str:
    text = " ".join(str(error).split())
    cut = text if len(text) <= _LONGEST_ERROR else f"{text[:_LONGEST_ERROR]}..."
    return f"{type(error).__name__}: {cut}" if cut else type(error).__name__


def maker(model: Model, files: Sequence[File]) -> Callable[[], Any]:
    """Imports what the model needs, and returns a function that builds it."""
    if isinstance(model.make, bytes):
        make = pickle.loads(model.make)
        if len(files) == 1 and _wants_module(make):
            return functools.partial(make, module_named(files[0].module))
        return make  # type: ignore[no-any-return]
    name, _, call = (each.strip() for each in model.make.partition(":"))
    module = _module_at(name, files) if name.endswith(".py") else module_named(name)
    code = compile(call, "<--model>", "eval")
    # A package may make its members on demand.
    names = {each: getattr(module, each) for each in code.co_names if hasattr(module, each)}

    def build() -> Any:
        value = eval(code, {**vars(module), **names})
        return value() if callable(value) and not framework_of(value) else value

    return build


def _wants_module(make: Any) -> bool:
    if not inspect.isfunction(make):
        return False
    parameters = inspect.signature(make).parameters.values()
    return sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters) == 1


def _module_at(path: str, files: Sequence[File]) -> Any:
    real = str(Path(path).resolve())
    name = next((each.module for each in files if each.path == real), Path(path).stem)
    sys.path.append(str(Path(real).parent))
    return module_named(name, real)


def seed_all(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    for name in NAMES:
        if name in sys.modules:
            framework_named(name).seed(seed)


class Subject:
    """`inputs` is None for a model that is only built."""

    def __init__(self, network: Any, inputs: tuple[list[Any], dict[str, Any]] | None) -> None:
        framework = framework_of(network)
        if framework is None:
            raise TypeError(f"it gives a {type(network).__name__}, and no Module or Cell")
        self.framework: Framework = framework
        self.network = network
        self._given = inputs
        self.inputs = inputs and self._made(*inputs)

    def wake(self) -> None:
        """Lets lazy layers make their weights."""
        if self.inputs and len(self.state()) < len(self.framework.state(self.network)):
            self.run()

    def rehearse(self) -> None:
        """Runs on other samples. A model that remembers its last input would hide a late read."""
        assert self._given
        positional, keywords = self._made(*self._given, first_seed=_REHEARSAL_SEED)
        self.framework.run(self.network, positional, False, keywords)

    def _made(self, positional: list[Any], keywords: dict[str, Any], first_seed: int = 0) -> Any:
        def made(seed: int, value: Any) -> Any:
            if not isinstance(value, Shape):
                return value
            return self.framework.sample(self.network, value.sizes, value.dtype, value.limit, seed)

        values = [made(*each) for each in enumerate([*positional, *keywords.values()], first_seed)]
        return values[: len(positional)], dict(zip(keywords, values[len(positional) :]))

    def run(self, training: bool = False, seed: int = 2) -> list[Any]:
        assert self.inputs
        seed_all(seed)
        return self.framework.run(self.network, self.inputs[0], training, self.inputs[1], seed)

    def differentiate(self) -> bool:
        """A backward pass in training mode, if there are gradients. The statistics may change."""
        assert self.inputs
        self.framework.set_training(self.network, True)
        return self.framework.differentiate(self.network, *self.inputs)

    @contextlib.contextmanager
    def watching(self, before_call: Callable[[Any, Sequence[Any]], None]) -> Iterator[None]:
        """Hooks would turn off the framework's fast paths, which the trial must take."""
        plain = self.framework.base.__call__

        def call(layer: Any, /, *positional: Any, **keywords: Any) -> Any:
            before_call(layer, positional)
            return plain(layer, *positional, **keywords)

        with mock.patch.object(self.framework.base, "__call__", call):
            yield

    def layers(self) -> dict[str, str]:
        """By path, each layer's class and settings."""
        return {path: self.framework.describe(each) for path, each in self.walk()}

    def layout(self, live: LiveEdit | None = None) -> Layout:
        return Layout.of(self.framework, self.network, live)

    def walk(self) -> Iterator[tuple[str, Any]]:
        return self.framework.walk(self.network)

    def state(self) -> dict[str, Any]:
        """A lazy layer that has not run has no values yet."""
        state = self.framework.state(self.network)
        return {key: each for key, each in state.items() if self.framework.has_values(each)}

    def loose_tensors(self) -> dict[str, Any]:
        """Those that the layers hold, and a checkpoint does not."""
        saved = {id(each) for each in self.framework.state(self.network).values()}
        return {
            f"{path}.{name}".lstrip("."): value
            for path, layer in self.walk()
            for table in (*self.framework.own_state(layer), vars(layer))
            for name, value in table.items()
            if isinstance(value, self.framework.tensor) and id(value) not in saved
        }

    def copies(self, tensors: dict[str, Any]) -> dict[str, Any]:
        return {key: self.framework.copy(each) for key, each in tensors.items()}

    def assign(self, tensors: dict[str, Any], values: dict[str, Any]) -> None:
        for key in tensors.keys() & values.keys():
            if tensors[key].shape == values[key].shape:
                self.framework.assign(tensors[key], values[key])
