"""What the client tells the processes of a trial."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any


@dataclasses.dataclass(frozen=True)
class Shape:
    """An input of random numbers. `dtype` is by default the model's; integers lie below `limit`."""

    sizes: tuple[int, ...]
    dtype: str | None = None
    limit: int = 2


@dataclasses.dataclass(frozen=True)
class Model:
    """`make` is `MODULE:CALL`, or a pickled function. `inputs` is a pickle of the positional and
    the keyword arguments, or None if the model is only built."""

    name: str
    make: str | bytes
    inputs: bytes | None


@dataclasses.dataclass(frozen=True, eq=False)
class File:
    """A file of the rewrite. `name` is its path from its import root, and `path` is its real one,
    or None for text."""

    name: str
    path: str | None
    old: str
    new: str

    @property
    def is_changed(self) -> bool:
        return self.new != self.old

    @property
    def module(self) -> str:
        return self.name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@dataclasses.dataclass(frozen=True)
class Expectation:
    """What the rewritten model must equal.

    `rules` are for the live edit, which is not made if there is an `obstacle`. It `is_exact`
    unless it leaves out rules that keep the meaning. `keeps_meaning` is "always", "eval" or "no".
    """

    rules: Sequence[Mapping[str, Any]]
    bans: Sequence[Mapping[str, Any]]
    keeps_meaning: str
    obstacle: str | None
    is_exact: bool
    is_opt: bool


@dataclasses.dataclass(frozen=True)
class Conversion:
    """`staged` is a file beside `new`, which the trial writes."""

    old: str
    new: str
    staged: str


@dataclasses.dataclass(frozen=True)
class Job:
    """`spared` has, for a model's index, the layers that the live edit leaves as they are."""

    models: Sequence[Model]
    files: Sequence[File]
    search_path: Sequence[str]
    expectation: Expectation
    conversion: Conversion | None = None
    spared: Mapping[int, frozenset[str]] = dataclasses.field(default_factory=dict)
