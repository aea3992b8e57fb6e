"""Greedy colouring of an undirected graph: a vertex waits for its lesser neighbours, and takes the
least colour that none of them has. The types are left to the compiler."""

from dataclasses import dataclass, field

from graft import pregel


@dataclass
class State:
    _waiting_for: int
    _taken: set = field(default_factory=set)
    colour: int | None = None


@pregel
class Colouring:
    @staticmethod
    def Init(v, context):
        v.set_value(State(sum(edge.vertex() < v for edge in v.outgoing_edges("e"))))

    @staticmethod
    def Compute(messages, v, context):
        state = v.value()
        state._taken.update(messages)
        state._waiting_for -= len(messages)
        if state._waiting_for == 0:
            colour = next(c for c in range(len(state._taken) + 1) if c not in state._taken)
            state.colour = colour
            for edge in v.outgoing_edges("e"):
                if edge.vertex() > v:
                    v.send(edge.vertex(), colour)
        v.vote_to_halt()
