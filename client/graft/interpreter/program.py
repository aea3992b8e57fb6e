"""Runs one query."""

from __future__ import annotations

import bdb
import contextlib
import dataclasses
import os
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from graft import engine
from graft.engine.columns import Array
from graft.engine.limits import Limit
from graft.errors import GraftError, GraftWarning
from graft.excerpts import Listing
from graft.interpreter import value_types
from graft.interpreter.graph import Vertex, View
from graft.interpreter.names import fresh_globals
from graft.interpreter.parameters import parameters
from graft.interpreter.pie import Pie
from graft.interpreter.pregel import Pregel
from graft.interpreter.query import Misfit, Query
from graft.interpreter.source import Source
from graft.interpreter.streams import Stream


@dataclasses.dataclass(frozen=True)
class Outcome:
    """`history` has the active vertices and the messages of each superstep."""

    values: dict[Vertex, Any]
    value_type: value_types.Type
    aggregators: dict[str, Any]
    history: list[tuple[int, int]]
    has_halted: bool


class Program:
    def __init__(self, listing: Listing, options: Mapping[str, Any]) -> None:
        self._source, self._text = Source(listing, options), listing.text

    def run(
        self,
        graph: engine.Graph,
        config: Mapping[str, Any],
        *,
        fragments: int = 1,
        max_supersteps: int | None = engine.DEFAULT_MAX_SUPERSTEPS,
    ) -> Outcome:
        """What the program raises is an `engine.QueryError`, with the exception as its cause."""
        history: list[tuple[int, int]] = []
        with self._reporting():
            model = self._start(graph, config, fragments)
            limit = Limit(max_supersteps)
            while not history or (
                model.is_busy() and not limit.is_reached(len(history), lambda: _texts(model))
            ):
                history.append(model.step())
            values = _every_value(model.values, model.query)
        totals = model.aggregators.totals()
        return Outcome(values, model.query.value_type, totals, history, not model.is_busy())

    def _start(self, graph: engine.Graph, config: Mapping[str, Any], count: int) -> Pregel | Pie:
        stream = Stream(config.get("seed", 0))
        namespace = fresh_globals(stream.as_module())
        definition = self._source.define(namespace)
        model = Pie if definition.model == "pie" else Pregel
        view = View(graph, count, model.vertex_class)
        kinds = [self._type(name, each, namespace) for name, each in definition.types.items()]
        params = parameters(self._text, definition.program, namespace, config, view)
        return model(Query(definition.program, kinds[0], kinds[1], view, stream, config, params))

    def _type(self, name: str, written: Any, namespace: dict[str, Any]) -> value_types.Type:
        try:
            return value_types.type_of(written, namespace)
        except (NameError, SyntaxError):
            raise self._source.error("unknown-type", f"{name} `{written}` is no type") from None

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (GraftError, GraftWarning, bdb.BdbQuit):
            raise
        except (Exception, Misfit) as error:
            frames = traceback.walk_tb(error.__traceback__)
            places = [(frame.f_code.co_filename, line) for frame, line in frames]
            own = [place for place in places if place in self._source.lines]
            line = self._source.lines[own[-1]] if own else None
            file = os.path.basename(self._source.origin(line or 0).file or "")
            kind = error.kind if isinstance(error, Misfit) else type(error).__name__
            raise engine.QueryError(kind, str(error), file, line) from error


def _texts(model: Pregel | Pie) -> Array:
    """The values as they are now, in a form that shows a later change."""
    return np.array([repr(model.values.get(v)) for v in model.query.view.vertices], object)


def _every_value(values: dict[Vertex, Any], query: Query) -> dict[Vertex, Any]:
    """In the graph's order. A vertex that was given none has the zero of the others' type."""
    kind = query.value_type
    if len(values) < len(query.view.vertices) and type(kind) is value_types.Type:
        kinds = {type(value) for value in values.values()}
        kind = value_types.type_of(float if float in kinds else next(iter(kinds), int), {})
        kind = value_types.Optional(kind) if type(None) in kinds else kind
    copy = query.value_type.copy
    return {v: copy(values[v], {}) if v in values else kind.zero() for v in query.view.vertices}
