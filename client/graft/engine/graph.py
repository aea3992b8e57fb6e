"""A property graph, checked once and then shared by any number of queries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from .columns import Array, Column, Values, id_array, join_ids, typed_array
from .errors import GraphError
from .fragment import EdgeLabel, Fragment, VertexLabel, partition


@dataclass(frozen=True)
class VertexTable:
    """The vertices of one label. Properties are numbered in the mapping's order."""

    label: str
    ids: Values
    properties: Mapping[str, Values | Column] = field(default_factory=dict)


@dataclass(frozen=True)
class EdgeTable:
    """Edges of one label, between positions in two vertex tables (by default, the first).

    Tables may share a label if they have the same properties.
    """

    label: str
    sources: Values
    targets: Values
    properties: Mapping[str, Values | Column] = field(default_factory=dict)
    source_label: str | None = None
    target_label: str | None = None


class Graph:
    """Labels are numbered in the order of the tables. Ids are all integers or all text."""

    def __init__(
        self, vertices: Sequence[VertexTable], edges: Sequence[EdgeTable], directed: bool = True
    ) -> None:
        self.directed = directed
        self.vertex_labels = _vertex_labels(vertices)
        self.ids = join_ids([label.ids for label in self.vertex_labels])
        names = dict.fromkeys(table.label for table in edges)
        self.edge_labels = [
            self._edge_label([table for table in edges if table.label == name]) for name in names
        ]
        self._partitions: dict[int, list[Fragment]] = {}

    @classmethod
    def from_edges(
        cls,
        sources: Values,
        targets: Values,
        properties: Mapping[str, Values] | None = None,
        *,
        vertices: Values = (),
        directed: bool = True,
    ) -> Graph:
        """Make a graph with the labels `v` and `e` from ids; `vertices` may add isolated ones."""
        ends = [id_array(ids, "vertex ids") for ids in (sources, targets, vertices)]
        ids, positions = np.unique(join_ids(ends), return_inverse=True)
        starts, stops, _ = np.split(positions, [len(ends[0]), len(ends[0]) + len(ends[1])])
        edges = EdgeTable("e", starts, stops, properties or {})
        return cls([VertexTable("v", ids)], [edges], directed)

    def fragments(self, count: int) -> list[Fragment]:
        """The graph cut into `count` fragments, which keep what queries have asked of them."""
        if count not in self._partitions:
            self._partitions[count] = partition(
                self.vertex_labels, self.edge_labels, self.ids, self.directed, count
            )
        return self._partitions[count]

    def _edge_label(self, tables: list[EdgeTable]) -> EdgeLabel:
        name = tables[0].label
        sources, targets, columns = [], [], []
        for table in tables:
            sources.append(self._numbered(table.sources, table.source_label, name))
            targets.append(self._numbered(table.targets, table.target_label, name))
            if len(sources[-1]) != len(targets[-1]):
                raise GraphError(f"the edges {name!r} have unequal numbers of sources and targets")
            columns.append(_columns(table.properties, len(sources[-1]), name))
        filled = [table for table, ends in zip(columns, sources) if len(ends)] or columns[:1]
        if len({tuple((c.name, c.type_name) for c in table) for table in filled}) > 1:
            raise GraphError(f"the tables of the edges {name!r} have different properties")
        joined = [_joined(parts) for parts in zip(*filled)]
        return EdgeLabel(name, _end_to_end(sources), _end_to_end(targets), joined)

    def _numbered(self, ends: Values, label_name: str | None, edge_label: str) -> Array:
        """Turn positions in one vertex table into positions in the whole graph."""
        label = next((v for v in self.vertex_labels if label_name in (None, v.name)), None)
        if label is None:
            raise GraphError(f"the edges {edge_label!r} need the vertex label {label_name!r}")
        positions = typed_array(ends, f"the ends of the edges {edge_label!r}")
        if positions.size and not (
            positions.dtype.kind in "iu"
            and 0 <= positions.min() <= positions.max() < len(label.ids)
        ):
            raise GraphError(
                f"the ends of the edges {edge_label!r} must be positions "
                f"among the {len(label.ids)} vertices {label.name!r}"
            )
        positions = positions.astype(np.uint32, copy=False)
        positions += np.uint32(label.start)
        return positions


def _vertex_labels(tables: Sequence[VertexTable]) -> list[VertexLabel]:
    if len({table.label for table in tables}) != len(tables):
        raise GraphError("each vertex label must have one table")
    labels, start = [], 0
    for table in tables:
        ids = id_array(table.ids, f"the ids of the vertices {table.label!r}")
        if not (ids[:-1] < ids[1:]).all() and len(set(ids.tolist())) != len(ids):
            unique, counts = np.unique(ids, return_counts=True)
            raise GraphError(f"the vertices {table.label!r} repeat the id {unique[counts > 1][0]}")
        ids.flags.writeable = False
        labels.append(
            VertexLabel(table.label, start, ids, _columns(table.properties, len(ids), table.label))
        )
        start += len(ids)
    if start >= np.iinfo(np.uint32).max:
        raise GraphError("a graph must have fewer than 2**32 vertices")
    return labels


def _columns(properties: Mapping[str, Values | Column], rows: int, label: str) -> list[Column]:
    columns = []
    for name, values in properties.items():
        what = f"the property {name!r} of {label!r}"
        if not isinstance(values, Column):
            values = Column.of(str(name), typed_array(values, what))
        if values.size != rows:
            raise GraphError(f"{what} has {values.size} values for {rows} rows")
        columns.append(values)
    return columns


def _end_to_end(arrays: Sequence[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _joined(parts: Sequence[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]
    return Column.of(parts[0].name, np.concatenate([part.values for part in parts]))
