"""Strongly connected components, each named by its least vertex. The least colour spreads forward,
and those that reach its vertex through their own colour are its component; the rest start again."""

from dataclasses import dataclass

from graft import Vertex, pregel


@dataclass
class State:
    component: Vertex | None
    _colour: Vertex
    _goes_back: bool = True


def spread(v, edges, context):
    for edge in edges:
        v.send(edge.vertex(), v.value()._colour)
    context.aggregate("spreading", True)


@pregel(vd_type=State, md_type=Vertex)
class StrongComponents:
    @staticmethod
    def Init(v, context):
        v.set_value(State(None, v))
        context.register_aggregator("spreading", PregelAggregatorType.kBoolOrAggregator)

    @staticmethod
    def Compute(messages, v, context):
        state = v.value()
        if state.component is not None:
            v.vote_to_halt()
            return
        turns = not context.get_aggregated_value("spreading")
        if turns:
            state._goes_back = not state._goes_back
        if state._goes_back:
            if state._colour == v or state._colour in messages:
                state.component = state._colour
                spread(v, v.incoming_edges("e"), context)
        elif turns or min(messages, default=state._colour) < state._colour:
            state._colour = v if turns else min(messages)
            spread(v, v.outgoing_edges("e"), context)
