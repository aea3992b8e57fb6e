"""Aggregators: by how many standard deviations each vertex's out-degree exceeds the mean."""

import math

from graphscope.analytical.udf.decorators import pregel


@pregel(vd_type="double", md_type="double")
class DegreeScores:
    @staticmethod
    def Init(v, context):
        context.register_aggregator("degrees", PregelAggregatorType.kInt64SumAggregator)
        context.register_aggregator("squares", PregelAggregatorType.kDoubleSumAggregator)

    @staticmethod
    def Compute(messages, v, context):
        # What is aggregated in one superstep can be read in the next, and only there.
        n = context.get_total_vertices_num()
        if context.superstep() == 0:
            degree = sum(len(v.outgoing_edges(label)) for label in range(context.edge_label_num()))
            v.set_value(degree)
            context.aggregate("degrees", degree)
        elif context.superstep() == 1:
            v.set_value(v.value() - context.get_aggregated_value("degrees") / n)
            context.aggregate("squares", v.value() ** 2)
        else:
            deviation = math.sqrt(context.get_aggregated_value("squares") / n)
            v.set_value(v.value() / deviation if deviation else 0.0)
            v.vote_to_halt()
