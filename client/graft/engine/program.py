"""Builds a bundle, and steps its fragments in turn through a query."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import interface
from .bundle import Bundle
from .columns import Array
from .errors import GraphError, QueryError, SuperstepLimitError
from .graph import Graph
from .host import Host, read_values
from .library import Library
from .toolchain import Progress, Toolchain

DEFAULT_MAX_SUPERSTEPS = 10_000
MAX_FRAGMENTS = 256


@dataclass(frozen=True)
class Result:
    """A value per vertex, by label, in the order of the graph's vertex tables."""

    ids: dict[str, Array]
    values: dict[str, Array]
    supersteps: int

    def to_dict(self, label: str | None = None) -> dict[Any, Any]:
        """The values of one label by id. A graph with one label need not name it."""
        if label is None:
            if len(self.ids) != 1:
                raise GraphError(f"name one of the vertex labels {list(self.ids)}")
            (label,) = self.ids
        return dict(zip(self.ids[label].tolist(), self.values[label].tolist()))


@dataclass(frozen=True)
class Program:
    """A bundle, ready for any number of queries. `built` is false if a cache had it."""

    module: str
    built: bool
    _image: bytes = field(repr=False)
    _idle: list[Library] = field(default_factory=list, repr=False)

    def run(
        self,
        graph: Graph,
        config: Mapping[str, object] | None = None,
        *,
        fragments: int = 1,
        max_supersteps: int | None = DEFAULT_MAX_SUPERSTEPS,
        progress: Callable[[int], object] | None = None,
    ) -> Result:
        """Run one query. `progress` is told the number of supersteps done, after each."""
        if not 1 <= fragments <= MAX_FRAGMENTS:
            raise GraphError(f"the number of fragments must be from 1 to {MAX_FRAGMENTS}")
        hosts = [Host(fragment, config or {}) for fragment in graph.fragments(fragments)]
        libraries = [self._take_library() for _ in hosts]
        try:
            for library, host in zip(libraries, hosts):
                library.start(ctypes.byref(host.struct))
            supersteps = _run_rounds(libraries, hosts, max_supersteps, progress)
            return _collect(graph, libraries, supersteps)
        finally:
            for library, host in zip(libraries, hosts):
                library.finish()
                host.close()
                self._idle.append(library)

    def _take_library(self) -> Library:
        try:
            return self._idle.pop()
        except IndexError:
            return Library(self.module, self._image)


# A library cannot be unloaded, so none is loaded twice.
_programs: dict[str, Program] = {}


def build(bundle: bytes, *, optimize: bool = True, progress: Progress | None = None) -> Program:
    """Build the bytes of a .gar, or find them built. `progress` is told each slow stage's name.

    Without `optimize` the build is quicker, the program much slower, and the runtime's
    indexes are checked.
    """
    contents = Bundle.read(bundle)
    toolchain = Toolchain(contents, optimize, progress or _ignore)
    if toolchain.key in _programs:
        return replace(_programs[toolchain.key], built=False)
    path, built = toolchain.library()
    return _programs.setdefault(toolchain.key, Program(contents.module, built, path.read_bytes()))


def warm_up(bundle: bytes, *, optimize: bool = True) -> None:
    """Do ahead, in any thread, the work that all builds for this bundle's server share."""
    Toolchain(Bundle.read(bundle), optimize, _ignore).warm_up()


def _ignore(_stage: str) -> None:
    pass


def _run_rounds(
    libraries: list[Library],
    hosts: list[Host],
    limit: int | None,
    progress: Callable[[int], object] | None,
) -> int:
    # Row i holds fragment i's parcels, each an interface.Bytes.
    received, sent = np.zeros((2, len(hosts), len(hosts), 2), np.int64)
    calls = [
        (library.round, ctypes.c_void_p(inbox.ctypes.data), ctypes.c_void_p(outbox.ctypes.data))
        for library, inbox, outbox in zip(libraries, received, sent)
    ]
    supersteps = 0
    while True:
        state, *_ = [run_round(inbox, outbox) for run_round, inbox, outbox in calls]
        for host in hosts:
            if host.error is not None:
                raise host.error
        if state == interface.DONE:
            return supersteps
        if state == interface.FAILED:
            raise _failure(libraries[0].outcome()[0])
        if limit is not None and supersteps >= limit:
            raise SuperstepLimitError(limit)
        supersteps += 1
        received[:] = sent.swapaxes(0, 1)
        if progress is not None:
            progress(supersteps)


def _failure(outcome: interface.Outcome) -> BaseException:
    kind = outcome.kind.text()
    if kind == KeyboardInterrupt.__name__:
        return KeyboardInterrupt()
    return QueryError(kind, outcome.message.text(), outcome.filename.text(), outcome.line or None)


def _collect(graph: Graph, libraries: list[Library], supersteps: int) -> Result:
    outcomes = [library.outcome()[0] for library in libraries]
    values = np.empty(len(graph.ids), interface.VALUE_TYPES[outcomes[0].value_type])
    for fragment, outcome in zip(graph.fragments(len(libraries)), outcomes):
        values[fragment.inner] = read_values(outcome, len(fragment.inner))
    return Result(
        {label.name: label.ids for label in graph.vertex_labels},
        {v.name: values[v.start : v.start + len(v.ids)] for v in graph.vertex_labels},
        supersteps,
    )
