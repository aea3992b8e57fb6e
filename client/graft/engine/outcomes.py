"""Reads what the libraries of one query have to tell, in each version of the host interface."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import interface
from .columns import Array
from .errors import QueryError, SuperstepLimitError
from .graph import Graph
from .library import Library
from .limits import Limit
from .results import Decoder, Result, Superstep, objects


class Outcomes:
    def __init__(self, graph: Graph, libraries: list[Library], decoder: Decoder | None) -> None:
        self.supersteps = 0
        self._graph = graph
        self._libraries = libraries
        self._decoder = decoder
        self._history: list[Superstep] = []
        self._activities = [library.activity()[0] for library in libraries] if decoder else []

    def note_round(self) -> bool:
        """Returns whether the round was a superstep."""
        if self._decoder is not None:
            if max(each.supersteps for each in self._activities) == self.supersteps:
                return False
            active = sum(each.active for each in self._activities)
            self._history.append(Superstep(active, sum(each.messages for each in self._activities)))
        self.supersteps += 1
        return True

    def check(self, limit: Limit) -> None:
        """Raises if another superstep would follow the latest, and pass the limit."""
        if self._decoder is None:  # only the next round shows that it goes on
            if limit.is_reached(self.supersteps - 1, self._values):
                raise SuperstepLimitError(self.supersteps - 1)
        elif any(each.is_busy for each in self._activities) and limit.is_reached(
            self.supersteps, self._values
        ):
            raise SuperstepLimitError(self.supersteps, self.result())

    def _values(self) -> Array:
        return np.concatenate(list(self.result().values.values()))

    def failure(self, fid: int = 0) -> BaseException:
        failure = self._libraries[fid].failure()[0]
        kind = failure.kind.text()
        if kind == KeyboardInterrupt.__name__:
            return KeyboardInterrupt()
        line = failure.line or None
        return QueryError(kind, failure.message.text(), failure.filename.text(), line)

    def result(self) -> Result:
        fragments = self._graph.fragments(len(self._libraries))
        counts = [len(fragment.inner) for fragment in fragments]
        columns, aggregators = self._read(counts)
        if len(fragments) > 1:
            order = np.argsort(np.concatenate([fragment.inner for fragment in fragments]))
            columns = {name: column[order] for name, column in columns.items()}
        labels = self._graph.vertex_labels
        by_label = {
            v.name: {name: each[v.start : v.start + len(v.ids)] for name, each in columns.items()}
            for v in labels
        }
        ids = {label.name: label.ids for label in labels}
        return Result(ids, by_label, self.supersteps, aggregators, list(self._history))

    def _read(self, counts: list[int]) -> tuple[dict[str, Array], dict[str, Any]]:
        """The rows of one fragment after another."""
        decoder = self._decoder
        if decoder is None:
            outcomes = [library.outcome()[0] for library in self._libraries]
            values = _joined([each.values for each in outcomes], counts)[0]
            return {"value": values.astype(interface.VALUE_TYPES[outcomes[0].value_type])}, {}
        results = []
        for fid, library in enumerate(self._libraries):
            if not (result := library.result()):
                raise self.failure(fid)
            results.append(result[0])
        return _decoded(decoder, results, counts), json.loads(results[0].aggregators.text())


def _decoded(
    decoder: Decoder, results: list[interface.Result], counts: list[int]
) -> dict[str, Array]:
    columns = {}
    for number, (name, kind) in enumerate(decoder.kinds().items()):
        parts = [result.columns[number] for result in results]
        values, missing = _joined(parts, counts)
        if kind == "any":
            return decoder.split(values.tolist())
        if any(part.type == interface.COLUMN_JSON for part in parts):
            columns[name] = decoder.json_column([row or "" for row in values.tolist()], kind)
        else:
            columns[name] = decoder.plain_column(values, missing, kind)
    return columns


def _joined(parts: list[interface.Column], counts: list[int]) -> tuple[Array, Array | None]:
    """A copy of the values, and which rows are None if any is."""
    arrays = [_values(part, count) for part, count in zip(parts, counts) if count]
    values = np.concatenate(arrays) if arrays else np.zeros(0, np.int64)
    if not any(part.invalid for part in parts):
        return values, None
    missing = [
        _view(part.invalid, count, "uint8") != 0 if part.invalid else np.zeros(count, bool)
        for part, count in zip(parts, counts)
    ]
    return values, np.concatenate(missing)


def _values(column: interface.Column, count: int) -> Array:
    if column.type not in (interface.COLUMN_TEXT, interface.COLUMN_JSON):
        return _view(column.values, count, "i8" if column.type == interface.COLUMN_INT else "f8")
    offsets = _view(column.values, count + 1, "int64").tolist()
    text = _view(column.text, offsets[-1], "uint8").tobytes()
    return objects(
        [text[a:b].decode("utf-8", "surrogateescape") for a, b in zip(offsets, offsets[1:])]
    )


def _view(address: int | None, count: int, dtype: str) -> Array:
    memory = ctypes.c_char * (count * np.dtype(dtype).itemsize)
    return np.frombuffer(memoryview(memory.from_address(address) if address else b""), dtype)


def names_by_id(engine_ids: Array, own_ids: Any) -> Mapping[Any, Any] | None:
    """The caller's id for each of the engine's, or None if they are the same."""
    if own_ids is None or np.array_equal(engine_ids, np.asarray(own_ids)):
        return None
    return dict(zip(engine_ids.tolist(), own_ids))
