"""Cuts a graph into fragments, numbered and laid out as the host interface wants them."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from . import interface
from .columns import Array, Column
from .parallel import map_parts, take


@dataclass(frozen=True)
class VertexLabel:
    name: str
    start: int  # of its vertices among the whole graph's
    ids: Array
    columns: list[Column]


@dataclass(frozen=True)
class EdgeLabel:
    name: str
    sources: Array  # positions in the whole graph, as uint32
    targets: Array
    columns: list[Column]


@dataclass(frozen=True)
class Partition:
    """What all fragments of one cut share. The arrays have an entry per vertex of the graph."""

    vertex_labels: list[VertexLabel]
    edge_labels: list[EdgeLabel]
    ids: Array
    directed: bool
    count: int
    owners: Array
    offsets: Array  # among its owner's inner vertices of its label


@dataclass(frozen=True)
class Adjacency:
    """Compressed sparse rows, and the row in the edge table of each entry."""

    offsets: Array
    targets: Array
    rows: Array


@dataclass(frozen=True)
class FlatColumn:
    """int64 or float64 `values`; offsets into `text`; or voids, which no getter reads."""

    values: Array
    text: bytes | None = None
    invalid: Array | None = None

    @classmethod
    def of(cls, values: Array) -> FlatColumn:
        if values.dtype == object:
            rows = [row.encode("utf-8", "surrogateescape") for row in values]
            return cls(np.cumsum([0, *map(len, rows)], dtype=np.int64), b"".join(rows))
        if values.dtype.kind == "V":
            return cls(values)
        if values.dtype.kind == "f":
            return cls(np.ascontiguousarray(np.ma.filled(values, np.nan), np.float64))
        wide = np.ascontiguousarray(np.ma.filled(values, 0), np.int64)
        invalid = np.ma.getmaskarray(values) * np.uint8(interface.MISSING)
        if values.dtype == np.uint64:
            invalid[wide < 0] = interface.PAST_64_BITS
        return cls(wide, invalid=invalid if invalid.any() else None)


@dataclass
class Fragment:
    """Its arrays are made when a query first asks for them, and kept for the next."""

    partition: Partition
    fid: int
    inner: Array  # positions in the whole graph, ascending
    outer: Array
    _adjacencies: dict[tuple[int, bool], Adjacency] = field(default_factory=dict)
    _columns: dict[tuple[object, ...], FlatColumn] = field(default_factory=dict)

    def ids(self) -> FlatColumn:
        if ("ids",) not in self._columns:
            ids = self.partition.ids[np.concatenate([self.inner, self.outer])]
            self._columns.setdefault(("ids",), FlatColumn.of(ids))
        return self._columns["ids",]

    def vertex_column(self, label: int, number: int) -> FlatColumn:
        key = ("vertex", label, number)
        if key not in self._columns:
            table = self.partition.vertex_labels[label]
            rows = of_label(self.inner, table) - table.start
            self._columns.setdefault(key, FlatColumn.of(table.columns[number].values[rows]))
        return self._columns[key]

    def edge_column(self, label: int, incoming: bool, number: int) -> FlatColumn:
        key = ("edge", label, incoming and self.partition.directed, number)
        if key not in self._columns:
            values = self.partition.edge_labels[label].columns[number].values
            rows = self.adjacency(label, incoming).rows
            self._columns.setdefault(key, FlatColumn.of(take(values, rows)))
        return self._columns[key]

    def adjacency(self, label: int, incoming: bool) -> Adjacency:
        key = (label, incoming and self.partition.directed)
        if key not in self._adjacencies:
            self._adjacencies.setdefault(key, self._compress(*key))
        return self._adjacencies[key]

    def _compress(self, label: int, incoming: bool) -> Adjacency:
        edges = self.partition.edge_labels[label]
        near, far, rows = self._own_edges(edges)
        count = len(near)
        if not self.partition.directed:
            near, far = np.append(near, far), np.append(far, near)
        elif incoming:
            near, far = far, near
        offsets, order = _group_by(near, len(self.inner) + len(self.outer))
        targets = take(far, order)
        if not self.partition.directed:
            order %= max(count, 1)
        return Adjacency(offsets, targets, order if rows is None else rows[order])

    def _own_edges(self, edges: EdgeLabel) -> tuple[Array, Array, Array | None]:
        """The ends of the edges that touch this fragment, as it numbers them, and their rows."""
        if self.partition.count == 1:
            return edges.sources, edges.targets, None
        is_inner = self.partition.owners == self.fid
        rows = np.flatnonzero(is_inner[edges.sources] | is_inner[edges.targets])
        vertices = np.concatenate([self.inner, self.outer])
        index = np.zeros(len(is_inner), np.uint32)
        index[vertices] = np.arange(len(vertices))
        return index[edges.sources[rows]], index[edges.targets[rows]], rows


def _group_by(keys: Array, count: int) -> tuple[Array, Array]:
    """Where each of `count` uint32 keys starts once they are sorted, and their stable order.

    NumPy sorts 16-bit keys by radix, so this sorts by the upper half and then each block of equal
    upper halves, which fits in the cache, by the lower.
    """
    upper, lower = (keys >> 16).astype(np.uint16), keys.astype(np.uint16)
    order = np.argsort(upper, kind="stable")
    blocks = np.arange((count >> 16) + 1, dtype=np.uint16)
    ends = np.searchsorted(upper, blocks, side="right", sorter=order)

    def sort_block(rows: Array) -> Array:
        block = lower.take(rows)
        rows[:] = rows.take(np.argsort(block, kind="stable"))
        return np.bincount(block, minlength=min(count, 1 << 16))

    sizes = map_parts(sort_block, np.split(order, ends[:-1]))
    return np.cumsum(np.concatenate([np.zeros(1, np.int64), *sizes])[: count + 1]), order


def of_label(vertices: Array, label: VertexLabel) -> Array:
    """The part of an ascending array of vertices that has this label."""
    first, end = np.searchsorted(vertices, [label.start, label.start + len(label.ids)])
    return vertices[first:end]


def partition(
    vertex_labels: list[VertexLabel],
    edge_labels: list[EdgeLabel],
    ids: Array,
    directed: bool,
    count: int,
) -> list[Fragment]:
    """An integer id goes to fragment `id % count`, as on GraphScope. Text ids take turns."""
    keys = np.arange(len(ids)) if ids.dtype == object else ids
    owners = (keys.astype(np.uint64) % np.uint64(count)).astype(np.uint32)
    offsets = np.zeros(len(ids), np.uint32)
    shared = Partition(vertex_labels, edge_labels, ids, directed, count, owners, offsets)
    fragments = []
    for fid in range(count):
        is_inner = owners == fid
        inner = np.flatnonzero(is_inner)
        for label in vertex_labels:
            members = of_label(inner, label)
            offsets[members] = np.arange(len(members))
        is_near = np.zeros(len(ids), bool)
        for edges in edge_labels if count > 1 else ():
            is_near[edges.targets[is_inner[edges.sources]]] = True
            is_near[edges.sources[is_inner[edges.targets]]] = True
        fragments.append(Fragment(shared, fid, inner, np.flatnonzero(is_near & ~is_inner)))
    return fragments
