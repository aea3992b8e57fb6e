"""Borůvka's minimum spanning forest of an undirected graph with a `weight`. Each tree agrees on its
name, finds its lightest edge to another, and joins it. A phase ends when no vertex has news."""

import math
from dataclasses import dataclass

from graft import Vertex, pregel

NAME, MEET, CHOOSE, JOIN = range(4)


@dataclass
class State:
    tree: Vertex
    links: set[Vertex]
    _least: tuple[float, Vertex, Vertex]
    _phase: int = JOIN


def tell_tree(v, least, context):
    state = v.value()
    state._least = least
    for u in state.links:
        v.send(u, least)
        context.aggregate("news", True)


def start_phase(messages, v, context):
    state = v.value()
    weight, low, high = state._least
    if state._phase == NAME:
        state.links.update(u for _, u, _ in messages)
        tell_tree(v, (0.0, v, v), context)
    elif state._phase == MEET:
        state.tree = low
        for edge in v.outgoing_edges("e"):
            v.send(edge.vertex(), (edge.get_double("weight"), v, state.tree))
    elif state._phase == CHOOSE:
        ways_out = [(w, min(u, v), max(u, v)) for w, u, tree in messages if tree != state.tree]
        tell_tree(v, min(ways_out, default=(math.inf, v, v)), context)
    elif weight == math.inf:
        v.vote_to_halt()
    elif v in (low, high):
        other = high if v == low else low
        state.links.add(other)
        v.send(other, (weight, v, v))


@pregel(vd_type=State, md_type=tuple[float, Vertex, Vertex])
class SpanningForest:
    @staticmethod
    def Init(v, context):
        v.set_value(State(v, set(), (0.0, v, v)))
        context.register_aggregator("news", PregelAggregatorType.kBoolOrAggregator)

    @staticmethod
    def Compute(messages, v, context):
        state = v.value()
        if not context.get_aggregated_value("news"):
            state._phase = (state._phase + 1) % 4
            start_phase(messages, v, context)
        elif messages and min(messages) < state._least:
            tell_tree(v, min(messages), context)
