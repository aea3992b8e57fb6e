"""Brandes's betweenness over the shortest paths from `sources`, in hops. Paths are counted outwards
a level a superstep, and then each level passes its dependency back to the one before."""

from collections import Counter
from dataclasses import dataclass, field

from graft import Vertex, pregel


@dataclass
class Visit:
    depth: int
    paths: float
    dependency: float = 0.0


@dataclass
class State:
    betweenness: float = 0.0
    _visits: dict[Vertex, Visit] = field(default_factory=dict)


def go_out(messages, v, context):
    visits = v.value()._visits
    arrivals = Counter()
    if context.superstep() == 0 and v in context.params.sources:
        arrivals[v] = 1.0
    for source, paths in messages:
        if source not in visits:
            arrivals[source] += paths
    for source, paths in arrivals.items():
        visits[source] = Visit(context.superstep(), float(paths))
        context.aggregate("deepest", context.superstep())
        for edge in v.outgoing_edges("e"):
            v.send(edge.vertex(), (source, paths))


def come_back(messages, v, depth):
    state = v.value()
    for source, share in messages:
        visit = state._visits.get(source)
        if visit is not None and visit.depth == depth:
            visit.dependency += visit.paths * share
    for source, visit in state._visits.items():
        if visit.depth == depth:
            state.betweenness += visit.dependency
            for edge in v.incoming_edges("e"):
                v.send(edge.vertex(), (source, (1 + visit.dependency) / visit.paths))


@pregel(vd_type=State, md_type=tuple[Vertex, float])
class Betweenness:
    sources: set[Vertex]

    @staticmethod
    def Init(v, context):
        v.set_value(State())
        context.register_aggregator(
            "deepest", PregelAggregatorType.kInt64MaxAggregator, persistent=True
        )

    @staticmethod
    def Compute(messages, v, context):
        deepest = max(context.get_aggregated_value("deepest"), 0)
        depth = 2 * deepest + 2 - context.superstep()
        if depth > deepest:
            go_out(messages, v, context)
        elif depth > 0:
            come_back(messages, v, depth)
        else:
            v.vote_to_halt()
