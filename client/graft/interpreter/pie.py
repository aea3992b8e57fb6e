"""PIE's rounds."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any

from graft.interpreter.aggregators import MERGES, Aggregators
from graft.interpreter.graph import Edge, Key, Schema, Vertex
from graft.interpreter.query import Context, Query


class Fragment(Schema):
    """The lookups take no variable and return the vertex or None: see `syntax._lookup`."""

    def __init__(self, query: Query) -> None:
        self._view = query.view
        self._outer = list(map(set, query.view.outer))

    def fid(self) -> int:
        return self._view.fid

    def fnum(self) -> int:
        return len(self._view.inner)

    def get_total_nodes_num(self) -> int:
        return len(self._view.vertices)

    def nodes(self, vertex_label: Key) -> list[Vertex]:
        return self.inner_nodes(vertex_label) + self.outer_nodes(vertex_label)

    def inner_nodes(self, vertex_label: Key) -> list[Vertex]:
        return self._of_label(self._view.inner, vertex_label)

    def outer_nodes(self, vertex_label: Key) -> list[Vertex]:
        return self._of_label(self._view.outer, vertex_label)

    def get_nodes_num(self, vertex_label: Key) -> int:
        return len(self.nodes(vertex_label))

    def get_inner_nodes_num(self, vertex_label: Key) -> int:
        return len(self.inner_nodes(vertex_label))

    def get_outer_nodes_num(self, vertex_label: Key) -> int:
        return len(self.outer_nodes(vertex_label))

    def is_inner_node(self, vertex: Vertex) -> bool:
        return self._view.is_inner(vertex)

    def is_outer_node(self, vertex: Vertex) -> bool:
        return vertex in self._outer[self._view.fid]

    def get_node_fid(self, vertex: Vertex) -> int:
        return self._view.owners[vertex]

    def get_node_id(self, vertex: Vertex) -> str:
        return vertex.id()

    def get_node(self, vertex_label: Key, id: Any) -> Vertex | None:
        return self.get_inner_node(vertex_label, id) or self.get_outer_node(vertex_label, id)

    def get_inner_node(self, vertex_label: Key, id: Any) -> Vertex | None:
        return self._look_up(vertex_label, id, self.is_inner_node)

    def get_outer_node(self, vertex_label: Key, id: Any) -> Vertex | None:
        return self._look_up(vertex_label, id, self.is_outer_node)

    def get_outgoing_edges(self, vertex: Vertex, edge_label: Key) -> list[Edge]:
        return vertex.outgoing_edges(edge_label)

    def get_incoming_edges(self, vertex: Vertex, edge_label: Key) -> list[Edge]:
        return vertex.incoming_edges(edge_label)

    def get_outdegree(self, vertex: Vertex, edge_label: Key) -> int:
        return len(self.get_outgoing_edges(vertex, edge_label))

    def get_indegree(self, vertex: Vertex, edge_label: Key) -> int:
        return len(self.get_incoming_edges(vertex, edge_label))

    def has_child(self, vertex: Vertex, edge_label: Key) -> bool:
        return self.get_outdegree(vertex, edge_label) > 0

    def has_parent(self, vertex: Vertex, edge_label: Key) -> bool:
        return self.get_indegree(vertex, edge_label) > 0

    def get_int(self, vertex: Vertex, property: Key) -> Any:
        return vertex.get_int(property)

    def get_double(self, vertex: Vertex, property: Key) -> Any:
        return vertex.get_double(property)

    def get_str(self, vertex: Vertex, property: Key) -> Any:
        return vertex.get_str(property)

    def _of_label(self, by_fragment: list[list[Vertex]], key: Key) -> list[Vertex]:
        number = self._view.label("vertex", key).number
        return [v for v in by_fragment[self._view.fid] if v.label_id() == number]

    def _look_up(self, key: Key, id: Any, is_wanted: Callable[[Vertex], bool]) -> Vertex | None:
        v = self._view.find(self._view.label("vertex", key).number, id)
        return v if v is not None and is_wanted(v) else None


class PieContext(Context):
    """Each fragment has one, with its own values of the inner and the outer vertices."""

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self._values: dict[Vertex, Any] = {}
        self._updated: set[Vertex] = set()
        self._rules: dict[int, str] = {}
        self._registered: set[int] = set()

    def init_value(self, nodes: Sequence[Vertex], vertex_label: Key, value: Any, rule: Any) -> None:
        label, value = self._view.label("vertex", vertex_label), self._query.as_value(value)
        if nodes and nodes[0].label_id() != label.number:
            raise ValueError(
                f"init_value was given the vertices of another label than '{label.name}'"
            )
        name = rule.name.removeprefix("k").removesuffix("Aggregate").removeprefix("Text")
        if name == ("Product" if isinstance(value, str) else "Append"):
            kind = "text" if isinstance(value, str) else "numbers"
            raise TypeError(f"this aggregate type cannot merge {kind}")
        self._rules[label.number] = name
        self._updated = {v for v in self._updated if v.label_id() != label.number}
        self._values.update((v, copy.deepcopy(value)) for v in nodes)

    def register_sync_buffer(self, vertex_label: Key, strategy: Any) -> None:
        self._registered.add(self._view.label("vertex", vertex_label).number)

    def get_node_value(self, vertex: Vertex) -> Any:
        if vertex not in self._values:
            raise RuntimeError(
                f"vertex {vertex.id()} has no value: call init_value on frag.nodes(label) for its "
                "label first"
            )
        return self._values[vertex]

    def set_node_value(self, vertex: Vertex, value: Any) -> None:
        value = self._query.as_value(value)
        if self.get_node_value(vertex) != value:
            self._updated.add(vertex)
        self._values[vertex] = value

    def is_updated(self, vertex: Vertex) -> bool:
        self.get_node_value(vertex)
        return vertex in self._updated

    def _take_updated(self) -> list[Vertex]:
        taken = {v for v in self._updated if v.label_id() in self._registered}
        self._updated -= taken
        return sorted(taken, key=lambda v: v._position)

    def _receive(self, v: Vertex, value: Any) -> None:
        held, rule = self.get_node_value(v), self._rules[v.label_id()]
        merged = MERGES[rule](held, value)
        if rule not in ("Min", "Max") or merged is not held:
            self._values[v] = self._query.as_value(merged)
            self._updated.add(v)


class Pie:
    vertex_class = Vertex

    def __init__(self, query: Query) -> None:
        self.query, self.aggregators = query, Aggregators()
        self._fragment = Fragment(query)
        self._contexts = [PieContext(query) for _ in query.fragments()]
        self._sent: list[tuple[Vertex, Any]] = []
        self._is_busy = True

    @property
    def values(self) -> dict[Vertex, Any]:
        held = zip(self.query.view.inner, (context._values for context in self._contexts))
        return {v: values[v] for inner, values in held for v in inner if v in values}

    def is_busy(self) -> bool:
        return self._is_busy

    def step(self) -> tuple[int, int]:
        """Runs a round, and returns the numbers of updated inner vertices and of values sent."""
        owners = self.query.view.owners
        for v, value in self._sent:
            self._contexts[owners[v]]._receive(v, value)
        for method in ("IncEval",) if self.query.superstep else ("Init", "PEval"):
            self._run_everywhere(getattr(self.query.program, method))
        updated = [
            (fid, v) for fid, each in enumerate(self._contexts) for v in each._take_updated()
        ]
        self._sent = [
            (v, self.query.value_type.sent(self._contexts[fid]._values[v]))
            for fid, v in updated
            if owners[v] != fid
        ]
        self._is_busy = bool(updated)
        return len(updated) - len(self._sent), len(self._sent)

    def _run_everywhere(self, method: Callable[[Fragment, PieContext], None]) -> None:
        for fid, context in enumerate(self._contexts):
            self.query.view.fid = fid
            self.query.stream.restart(fid, self.query.superstep)
            method(self._fragment, context)
        self.query.superstep += 1
