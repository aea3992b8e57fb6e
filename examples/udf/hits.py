"""Kleinberg's hubs and authorities. Each score is scaled to add up to 1."""

from dataclasses import dataclass

from graft import pregel


@dataclass
class Scores:
    hub: float = 1.0
    authority: float = 0.0


@pregel(vd_type=Scores, md_type=float)
class Hits:
    rounds: int = 20

    @staticmethod
    def Init(v, context):
        v.set_value(Scores())
        context.register_aggregator("total", PregelAggregatorType.kDoubleSumAggregator)

    @staticmethod
    def Compute(messages, v, context):
        scores = v.value()
        step = context.superstep()
        # What the messages of the last superstep add up to.
        total = context.get_aggregated_value("total") or 1.0
        if step % 2 == 1:
            scores.authority = sum(messages) / total
            score, edges = scores.authority, v.incoming_edges("e")
        else:
            if step > 0:
                scores.hub = sum(messages) / total
            score, edges = scores.hub, v.outgoing_edges("e")
        if step == 2 * context.params.rounds:
            v.vote_to_halt()
            return
        context.aggregate("total", score * len(edges))
        for edge in edges:
            v.send(edge.vertex(), score)
