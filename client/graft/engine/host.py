"""Serves one fragment to one copy of a built library, for one query."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import interface
from .columns import Array, Column
from .fragment import FlatColumn, Fragment, of_label


def config_text(value: object) -> str:
    """What `get_config` gives for a query's argument. GraphScope passes them as JSON."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, str):
        return value
    return "" if isinstance(value, (list, tuple, dict)) else json.dumps(value)


class Host:
    """`error` is what a request raised: the runtime learns only that it went unanswered."""

    def __init__(self, fragment: Fragment, config: Mapping[str, object]) -> None:
        self.error: BaseException | None = None
        self._fragment = fragment
        self._settings = {
            key: config_text(value).encode("utf-8", "surrogateescape")
            for key, value in config.items()
        }
        graph = fragment.partition
        self._outer_fids = graph.owners[fragment.outer]
        self._outer_offsets = graph.offsets[fragment.outer]
        vertex_labels = [
            _label(v.name, v.columns, of_label(fragment.inner, v), of_label(fragment.outer, v))
            for v in graph.vertex_labels
        ]
        edge_labels = [_label(e.name, e.columns) for e in graph.edge_labels]
        self.struct = interface.Host(
            fid=fragment.fid,
            fnum=graph.count,
            vertex_label_count=len(vertex_labels),
            edge_label_count=len(edge_labels),
            vertex_labels=(interface.Label * len(vertex_labels))(*vertex_labels),
            edge_labels=(interface.Label * len(edge_labels))(*edge_labels),
            total_vertices=len(graph.ids),
            outer_fids=self._outer_fids.ctypes.data,
            outer_offsets=self._outer_offsets.ctypes.data,
            **{
                name: prototype(self._answering(getattr(self, f"_{name}")))
                for name, prototype in interface.REQUESTS.items()
            },
        )

    def close(self) -> None:
        """Break the cycle through the callbacks, which would keep the graph alive."""
        del self.struct

    def _answering(self, request: Callable[..., ctypes.Structure]) -> Callable[..., None]:
        def callback(_self: int, *arguments: Any) -> None:
            try:
                arguments[-1][0] = request(*arguments[:-1])
            except BaseException as error:  # Ctrl-C too: ctypes would print it and go on
                self.error = error

        return callback

    def _config(self, key: ctypes._Pointer[interface.Bytes]) -> interface.Bytes:
        value = self._settings.get(key[0].text(), b"")
        return interface.Bytes(_address(value), len(value))

    def _ids(self) -> interface.Column:
        return _column(self._fragment.ids())

    def _adjacency(self, label: int, incoming: int) -> interface.Adjacency:
        adjacency = self._fragment.adjacency(label, bool(incoming))
        return interface.Adjacency(adjacency.offsets.ctypes.data, adjacency.targets.ctypes.data)

    def _vertex_column(self, label: int, number: int) -> interface.Column:
        return _column(self._fragment.vertex_column(label, number))

    def _edge_column(self, label: int, incoming: int, number: int) -> interface.Column:
        return _column(self._fragment.edge_column(label, bool(incoming), number))


def _address(data: bytes) -> int | None:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value


def _label(name: str, columns: list[Column], *vertices: Array) -> interface.Label:
    properties = [interface.Property(c.name.encode(), c.type_name.encode()) for c in columns]
    array = (interface.Property * len(properties))(*properties)
    return interface.Label(name.encode(), array, len(properties), *map(len, vertices))


def _column(column: FlatColumn) -> interface.Column:
    values = column.values.ctypes.data
    if column.text is not None:
        return interface.Column(interface.COLUMN_TEXT, values, _address(column.text))
    if column.values.dtype.kind == "V":
        return interface.Column(interface.COLUMN_OTHER)
    if column.values.dtype.kind == "f":
        return interface.Column(interface.COLUMN_DOUBLE, values)
    invalid = None if column.invalid is None else column.invalid.ctypes.data
    return interface.Column(interface.COLUMN_INT, values, None, invalid)
