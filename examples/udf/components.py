"""Weakly connected components, each named by its smallest id. Ids must be integers."""

from graphscope.analytical.udf.decorators import pregel


def tell_neighbors(v, context):
    for label in range(context.edge_label_num()):
        for edge in v.outgoing_edges(label):
            v.send(edge.vertex(), v.value())
        for edge in v.incoming_edges(label):
            v.send(edge.vertex(), v.value())


@pregel(vd_type="int64", md_type="int64")
class Components:
    @staticmethod
    def Init(v, context):
        v.set_value(int(v.id()))

    @staticmethod
    def Compute(messages, v, context):
        smallest = min(messages, default=v.value())
        if context.superstep() == 0 or smallest < v.value():
            v.set_value(smallest)
            tell_neighbors(v, context)
        v.vote_to_halt()
