"""Breadth-first search: the number of edges from the vertex `src`, or -1 where there is no path."""

from graphscope.analytical.udf.decorators import pregel

UNREACHED = -1


@pregel(vd_type="int64", md_type="bool")
class BreadthFirstSearch:
    @staticmethod
    def Init(v, context):
        v.set_value(UNREACHED)

    @staticmethod
    def Compute(messages, v, context):
        if v.value() == UNREACHED and (messages or v.id() == context.get_config("src")):
            v.set_value(context.superstep())
            for label in range(context.edge_label_num()):
                for edge in v.outgoing_edges(label):
                    v.send(edge.vertex(), True)
        v.vote_to_halt()
