"""Shortest paths from the vertex `src`. Edge property 0 is an integer length."""

import math

from graphscope.analytical.udf.decorators import pregel


@pregel(vd_type="double", md_type="double")
class ShortestPaths:
    @staticmethod
    def Init(v, context):
        v.set_value(math.inf)

    @staticmethod
    def Compute(messages, v, context):
        if v.id() == context.get_config("src"):
            distance = 0.0
        else:
            distance = min(messages, default=math.inf)
        if distance < v.value():
            v.set_value(distance)
            for label in range(context.edge_label_num()):
                for edge in v.outgoing_edges(label):
                    v.send(edge.vertex(), distance + edge.get_int(0))
        v.vote_to_halt()
