"""Louvain's local moves on an undirected graph. A community is named by a vertex, which adds up its
members' degrees. Half of the vertices may move in a round, so that few pairs just change places."""

from collections import defaultdict
from typing import NamedTuple

from graft import Vertex, pregel


class Note(NamedTuple):
    about: Vertex
    degree: int


def best_community(messages, v, edge_ends):
    """The gain in modularity is scaled so that it is an integer. Ties keep the vertex in place."""
    links, totals = defaultdict(int), {}
    for note in messages:
        links[note.about] += 1
        totals[note.about] = note.degree
    own, degree = v.value(), len(v.outgoing_edges("e"))
    links[own] -= 1
    totals[own] -= degree
    return min(links, key=lambda c: (totals[c] * degree - links[c] * edge_ends, c != own, c))


@pregel(vd_type=Vertex, md_type=Note)
class LouvainMoves:
    rounds: int = 6

    @staticmethod
    def Init(v, context):
        v.set_value(v)
        context.register_aggregator(
            "edge ends", PregelAggregatorType.kInt64SumAggregator, persistent=True
        )
        context.aggregate("edge ends", len(v.outgoing_edges("e")))

    @staticmethod
    def Compute(messages, v, context):
        round_number, step = divmod(context.superstep(), 3)
        edges = v.outgoing_edges("e")
        if step == 0:
            if round_number > 0 and (int(v.id()) + round_number) % 2 == 0:
                v.set_value(best_community(messages, v, context.get_aggregated_value("edge ends")))
            if round_number == context.params.rounds:
                v.vote_to_halt()
            else:
                v.send(v.value(), Note(v, len(edges)))
        elif step == 1:
            total = sum(note.degree for note in messages)
            for note in messages:
                v.send(note.about, Note(v, total))
        else:
            v.send(v, messages[0])
            for edge in edges:
                v.send(edge.vertex(), messages[0])
