"""The graph as a program sees it: labels, properties, vertices and edges."""

from __future__ import annotations

import dataclasses
import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from graft import engine
from graft.engine.columns import Column
from graft.interpreter.text import as_text
from graft.udf.vertex import Vertex as AnyVertex

Key = Any  # a label or a property, by number or by name


class Label:
    """The properties of a vertex label or an edge label."""

    def __init__(self, element: str, number: int, name: str, columns: list[Column]) -> None:
        self.element, self.number, self.name, self.columns = element, number, name, columns
        self._rows: dict[int, list[Any]] = {}

    def find(self, key: Key) -> int:
        holder = f"the {self.element} label '{self.name}'"
        return _position(self.columns, key, "property", holder)

    def pairs(self) -> list[tuple[str, str]]:
        return [(column.name, column.type_name) for column in self.columns]

    def read(self, getter: str, key: Key, row: int) -> Any:
        number = self.find(key)
        column = self.columns[number]
        own = _GETTERS.get(column.type_name, "get_int()")
        what = f"the {self.element} property '{column.name}'"
        if getter != own and (getter, own) != ("get_double()", "get_int()"):
            raise TypeError(f"{getter} cannot read {what}, which is {column.type_name}; {own} can")
        if number not in self._rows:
            self._rows[number] = column.values.tolist()
        value = self._rows[number][row]
        return value if own != "get_int()" else _integer_as(getter, value, what)


_GETTERS = {
    "FLOAT": "get_double()",
    "DOUBLE": "get_double()",
    "STRING": "get_str()",
    "OTHER": "no getter",
}


def _integer_as(getter: str, value: int | None, what: str) -> int | float:
    if getter == "get_int()":
        if value is None or value >= 2**63:
            raise ValueError(f"{what} is missing here, or past 64 signed bits")
        return int(value)
    if value is not None and (value >= 2**63 or float(value) != value):
        raise ValueError(f"{what} is too large here for a float to hold it")
    return math.nan if value is None else float(value)


def _position(items: Sequence[Any], key: Key, what: str, holder: str) -> int:
    key, names = as_text(key), [item.name for item in items]
    if isinstance(key, str) and key in names:
        return names.index(key)
    if not isinstance(key, str) and 0 <= operator.index(key) < len(names):
        return int(key)
    listing = ", ".join(f"{number} {name}" for number, name in enumerate(names)) or "none"
    error = KeyError if isinstance(key, str) else IndexError
    raise error(f"no {what} {key!r}; {holder} has: {listing}")


@functools.total_ordering
class Vertex(AnyVertex):
    """There is one for each vertex, so vertices are equal only if they are the same object."""

    def __init__(self, view: View, label: Label, row: int, key: int | str, position: int) -> None:
        self._view, self._label, self._row = view, label, row
        self._key, self._position = key, position

    def __hash__(self) -> int:
        return hash(self._key)

    def __lt__(self, other: Vertex) -> bool:
        if not isinstance(other, Vertex):
            return NotImplemented
        return (self._key, self._label.number) < (other._key, other._label.number)

    def __repr__(self) -> str:
        return f"<vertex {self._key}>"

    def __deepcopy__(self, _: object) -> Vertex:
        return self

    def id(self) -> str:
        return str(self._key)

    def label(self) -> str:
        return self._label.name

    def label_id(self) -> int:
        return self._label.number

    def properties(self) -> list[tuple[str, str]]:
        return self._label.pairs()

    def get_int(self, property: Key) -> Any:
        return self._read("get_int()", property)

    def get_double(self, property: Key) -> Any:
        return self._read("get_double()", property)

    def get_str(self, property: Key) -> Any:
        return self._read("get_str()", property)

    def outgoing_edges(self, edge_label: Key) -> list[Edge]:
        return self._view.edges(self, edge_label, incoming=False)

    def incoming_edges(self, edge_label: Key) -> list[Edge]:
        return self._view.edges(self, edge_label, incoming=True)

    def _read(self, getter: str, property: Key) -> Any:
        self._view.require_inner(self, "properties")
        return self._label.read(getter, property, self._row)


@dataclasses.dataclass(frozen=True, repr=False)
class Edge:
    _label: Label
    _row: int
    _other_end: Vertex

    def __repr__(self) -> str:
        return f"<edge to {self._other_end.id()}>"

    def vertex(self) -> Vertex:
        return self._other_end

    neighbor = vertex

    def get_int(self, property: Key) -> Any:
        return self._label.read("get_int()", property, self._row)

    def get_double(self, property: Key) -> Any:
        return self._label.read("get_double()", property, self._row)

    def get_str(self, property: Key) -> Any:
        return self._label.read("get_str()", property, self._row)


def _labels(element: str, tables: Sequence[Any]) -> list[Label]:
    return [Label(element, number, each.name, each.columns) for number, each in enumerate(tables)]


class View:
    """The whole graph, seen from the fragment `fid`, whose turn it is."""

    def __init__(self, graph: engine.Graph, fragments: int, vertex_class: type[Vertex]) -> None:
        self.fid = 0
        self.labels = {
            "vertex": _labels("vertex", graph.vertex_labels),
            "edge": _labels("edge", graph.edge_labels),
        }
        self.vertices = [
            vertex_class(self, label, row, key, table.start + row)
            for label, table in zip(self.labels["vertex"], graph.vertex_labels)
            for row, key in enumerate(table.ids.tolist())
        ]
        cut = graph.fragments(fragments)
        self.inner = [self._at(fragment.inner) for fragment in cut]
        self.outer = [self._at(fragment.outer) for fragment in cut]
        self.owners = {v: fid for fid, members in enumerate(self.inner) for v in members}
        (self._whole,) = graph.fragments(1)
        self._by_id = {(v.label_id(), v.id()): v for v in self.vertices}

    def _at(self, positions: np.typing.NDArray[Any]) -> list[Vertex]:
        return [self.vertices[position] for position in positions.tolist()]

    def label(self, element: str, key: Key) -> Label:
        labels = self.labels[element]
        return labels[_position(labels, key, f"{element} label", "the graph")]

    def find(self, label: int, id: Any) -> Vertex | None:
        if not isinstance(id, (str, bytes, int)):
            raise TypeError(f"an id is text or an integer, not {type(id).__name__}")
        return self._by_id.get((label, str(as_text(id))))

    def resolve(self, target: Any) -> Vertex:
        """A vertex, or the id of one under any label."""
        if isinstance(target, Vertex):
            return target
        found = (self.find(label.number, target) for label in self.labels["vertex"])
        vertices = [v for v in found if v is not None]
        if not vertices:
            raise KeyError(f"no vertex has the id {as_text(target)!r}")
        if len(vertices) > 1:
            raise ValueError(f"vertices of several labels have the id {as_text(target)!r}")
        return vertices[0]

    def is_inner(self, v: Vertex) -> bool:
        return self.owners.get(v) == self.fid

    def require_inner(self, v: Vertex, what: str) -> None:
        if not self.is_inner(v):
            raise RuntimeError(
                f"vertex {v.id()} belongs to another fragment, which holds its {what}"
            )

    def edges(self, v: Vertex, key: Key, incoming: bool) -> list[Edge]:
        label = self.label("edge", key)
        self.require_inner(v, "edges")
        adjacency = self._whole.adjacency(label.number, incoming)
        part = slice(*adjacency.offsets[v._position : v._position + 2])
        ends = zip(adjacency.rows[part].tolist(), self._at(adjacency.targets[part]))
        return [Edge(label, row, other_end) for row, other_end in ends]


class Schema:
    """The methods that Pregel's context and PIE's fragment share."""

    _view: View

    def _labels(self, element: str) -> list[str]:
        return [label.name for label in self._view.labels[element]]

    def _label_num(self, element: str) -> int:
        return len(self._view.labels[element])

    def _label_by_id(self, element: str, number: int) -> str:
        return self._view.label(element, number).name

    def _label_id_by_name(self, element: str, name: str) -> int:
        return _index(self._labels(element), name)

    def _properties(self, element: str, label: Key) -> list[tuple[str, str]]:
        return self._view.label(element, label).pairs()

    def _property_num(self, element: str, label: Key) -> int:
        return len(self._properties(element, label))

    def _property_by_id(self, element: str, label: Key, number: int) -> str:
        found = self._view.label(element, label)
        return found.columns[found.find(number)].name

    def _property_id_by_name(self, element: str, label: Key, name: str) -> int:
        return _index([first for first, _ in self._properties(element, label)], name)


def _index(names: list[str], name: str) -> int:
    return names.index(as_text(name)) if as_text(name) in names else -1


# Each has a twin for vertices and for edges: `vertex_label_num`, `get_edge_label_by_id`.
for _name, _method in list(vars(Schema).items()):
    for _element in ("vertex", "edge") if _name.startswith(("_label", "_propert")) else ():
        _public = f"{'get_' if '_by_' in _name else ''}{_element}{_name}"
        setattr(Schema, _public, functools.partialmethod(_method, _element))
