"""Pregel's supersteps."""

from __future__ import annotations

import collections
from typing import Any

from graft.interpreter import graph
from graft.interpreter.aggregators import Aggregators
from graft.interpreter.query import Context, Query

_INIT, _COMPUTE, _COMBINE = range(3)


class Vertex(graph.Vertex):
    _model: Pregel

    def value(self) -> Any:
        self._view.require_inner(self, "value")
        values = self._model.values
        if self not in values:
            values[self] = self._model.query.value_type.zero()
        return values[self]

    def set_value(self, value: Any) -> None:
        self._view.require_inner(self, "value")
        self._model.values[self] = self._model.query.as_value(value)

    def send(self, vertex: Any, message: Any) -> None:
        self._model.outbox[self._view.resolve(vertex)].append(self._model.query.as_message(message))

    def vote_to_halt(self) -> None:
        self._view.require_inner(self, "vote")
        self._model.halted.add(self)


class PregelContext(Context, graph.Schema):
    def __init__(self, query: Query, aggregators: Aggregators) -> None:
        super().__init__(query)
        self._aggregators = aggregators

    def get_total_vertices_num(self) -> int:
        return len(self._view.vertices)

    def register_aggregator(self, name: str, kind: Any, persistent: bool = False) -> None:
        self._aggregators.register(name, kind, persistent)

    def aggregate(self, name: str, value: Any) -> None:
        self._aggregators.add(name, value)

    def get_aggregated_value(self, name: str) -> Any:
        return self._aggregators.read(name)


class Pregel:
    vertex_class = Vertex

    def __init__(self, query: Query) -> None:
        self.query, self.aggregators = query, Aggregators()
        self.values: dict[graph.Vertex, Any] = {}
        self.halted: set[graph.Vertex] = set()
        self.outbox: dict[graph.Vertex, list[Any]] = collections.defaultdict(list)
        self._inbox: dict[graph.Vertex, list[Any]] = {}
        self._awake = set(query.view.vertices)
        self._context = PregelContext(query, self.aggregators)
        for v in query.view.vertices:
            assert isinstance(v, Vertex)
            v._model = self

    def is_busy(self) -> bool:
        return bool(self._awake or self._inbox)

    def step(self) -> tuple[int, int]:
        """Runs a superstep, and returns the numbers of active vertices and of messages."""
        view, sent = self.query.view, 0
        active = sorted(self._awake.union(self._inbox), key=lambda v: v._position)
        arrived, self._inbox = self._inbox, collections.defaultdict(list)
        self.halted.clear()
        for view.fid in self.query.fragments():  # noqa: B020
            self._run_fragment([v for v in active if view.is_inner(v)], arrived)
            sent += self._post()
        self._awake = set(active) - self.halted
        self.aggregators.end_superstep()
        self.query.superstep += 1
        return len(active), sent

    def _run_fragment(self, active: list[graph.Vertex], arrived: dict[Any, list[Any]]) -> None:
        program = self.query.program
        for label in self.query.view.labels["vertex"]:
            vertices = [v for v in active if v._label is label]
            for v in vertices if self.query.superstep == 0 else ():
                self._restart_stream(v, _INIT)
                program.Init(v, self._context)
            for v in vertices:
                self._restart_stream(v, _COMPUTE)
                program.Compute(arrived.get(v, []), v, self._context)

    def _post(self) -> int:
        """Hands on what one fragment has sent."""
        combine = getattr(self.query.program, "Combine", None)
        outbox, self.outbox = self.outbox, collections.defaultdict(list)
        for target, messages in outbox.items():
            self._restart_stream(target, _COMBINE)
            combined = [self.query.as_message(combine(list(messages)))] if combine else messages
            self._inbox[target] += combined
        return sum(map(len, outbox.values()))

    def _restart_stream(self, v: graph.Vertex, phase: int) -> None:
        self.query.stream.restart(v.label(), v._key, 3 * self.query.superstep + phase)
