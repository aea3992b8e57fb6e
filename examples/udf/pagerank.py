"""PageRank over edge label 0, for `rounds` rounds (10) with the factor `damping` (0.85)."""

from graphscope.analytical.udf.decorators import pregel


@pregel(vd_type="double", md_type="double")
class PageRank:
    @staticmethod
    def Init(v, context):
        # The rank of vertices with no way out, which is shared among all.
        context.register_aggregator("dangling", PregelAggregatorType.kDoubleSumAggregator)
        v.set_value(1 / context.get_total_vertices_num())

    @staticmethod
    def Compute(messages, v, context):
        n = context.get_total_vertices_num()
        damping = float(context.get_config("damping") or "0.85")
        if context.superstep() > 0:
            received = sum(messages) + context.get_aggregated_value("dangling") / n
            v.set_value((1 - damping) / n + damping * received)
        if context.superstep() >= int(context.get_config("rounds") or "10"):
            v.vote_to_halt()
            return
        edges = v.outgoing_edges(0)
        if len(edges) == 0:
            context.aggregate("dangling", v.value())
        else:
            share = v.value() / len(edges)
            for edge in edges:
                v.send(edge.vertex(), share)
