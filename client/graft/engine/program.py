"""Builds a bundle, and steps its fragments in turn through a query."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import interface
from .bundle import Bundle
from .errors import GraphError
from .graph import Graph
from .host import Host
from .library import Library
from .limits import WHILE_PROGRESSING, Limit
from .outcomes import Outcomes, names_by_id
from .parameters import settings_for
from .results import Decoder, Result
from .toolchain import Progress, Toolchain

DEFAULT_MAX_SUPERSTEPS = WHILE_PROGRESSING
MAX_FRAGMENTS = 256
# A bundle of version 1 gives no values before it is done, so nothing shows its progress.
_VERSION_1_LIMIT = 10_000


@dataclass(frozen=True)
class Program:
    """A bundle, ready for any number of queries. `built` is false if a cache had it."""

    module: str
    built: bool
    _bundle: Bundle = field(repr=False)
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
        own_ids: Iterable[Any] | None = None,
    ) -> Result:
        """Run one query. `config` has its settings and parameters, and `threads` and `seed`.

        `progress` is told the number of supersteps done, after each. `own_ids` are the caller's
        names for `graph.ids`, in which parameters and values then give vertices.
        """
        if not 1 <= fragments <= MAX_FRAGMENTS:
            raise GraphError(f"the number of fragments must be from 1 to {MAX_FRAGMENTS}")
        config, decoder = self._prepare(graph, config or {}, own_ids)
        if decoder is None and max_supersteps == WHILE_PROGRESSING:
            max_supersteps = _VERSION_1_LIMIT
        hosts = [Host(fragment, config) for fragment in graph.fragments(fragments)]
        libraries = [self._take_library() for _ in hosts]
        try:
            for library, host in zip(libraries, hosts):
                library.start(ctypes.byref(host.struct))
            outcomes = Outcomes(graph, libraries, decoder)
            _run_rounds(libraries, hosts, outcomes, Limit(max_supersteps), progress)
            return outcomes.result()
        finally:
            for library, host in zip(libraries, hosts):
                library.finish()
                host.close()
                self._idle.append(library)

    def _prepare(
        self, graph: Graph, config: Mapping[str, object], own_ids: Iterable[Any] | None
    ) -> tuple[Mapping[str, object], Decoder | None]:
        described = self._bundle.interface
        if described is None:
            return config, None
        has_vertices = described["value"] == "any" or '"Vertex"' in json.dumps(described)
        names = names_by_id(graph.ids, own_ids) if has_vertices else None
        ids = {own: each for each, own in (names or {}).items()}

        def engine_id(own: Any) -> Any:
            return ids.get(own, own) if isinstance(own, Hashable) else own

        settings = settings_for(described["parameters"], config, engine_id if ids else None)
        return settings, Decoder(described, graph.ids.dtype != object, names)

    def _take_library(self) -> Library:
        try:
            return self._idle.pop()
        except IndexError:
            return Library(self.module, self._image, self._bundle.version)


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
    program = Program(contents.module, built, contents, path.read_bytes())
    return _programs.setdefault(toolchain.key, program)


def warm_up(bundle: bytes, *, optimize: bool = True) -> None:
    """Do ahead, in any thread, the work that all builds for this bundle's server share."""
    Toolchain(Bundle.read(bundle), optimize, _ignore).warm_up()


def _ignore(_stage: str) -> None:
    pass


def _run_rounds(
    libraries: list[Library],
    hosts: list[Host],
    outcomes: Outcomes,
    limit: Limit,
    progress: Callable[[int], object] | None,
) -> None:
    # Row i holds fragment i's parcels, each an interface.Bytes.
    received, sent = np.zeros((2, len(hosts), len(hosts), 2), np.int64)
    calls = [
        (library.round, ctypes.c_void_p(inbox.ctypes.data), ctypes.c_void_p(outbox.ctypes.data))
        for library, inbox, outbox in zip(libraries, received, sent)
    ]
    while True:
        state, *_ = [run_round(inbox, outbox) for run_round, inbox, outbox in calls]
        for host in hosts:
            if host.error is not None:
                raise host.error
        if state == interface.DONE:
            return
        if state == interface.FAILED:
            raise outcomes.failure()
        received[:] = sent.swapaxes(0, 1)
        if outcomes.note_round():
            outcomes.check(limit)
            if progress is not None:
                progress(outcomes.supersteps)
