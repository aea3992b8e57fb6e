"""Communities: for `rounds` rounds (10), each vertex takes the label that most of its neighbours
have, the smallest on a tie. Ids must be integers."""

from graphscope.analytical.udf.decorators import pregel


def most_frequent(labels):
    counts = {}
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
    highest = max(counts.values())
    return min(label for label, count in counts.items() if count == highest)


@pregel(vd_type="int64", md_type="int64")
class LabelPropagation:
    @staticmethod
    def Init(v, context):
        v.set_value(int(v.id()))

    @staticmethod
    def Compute(messages, v, context):
        if messages:
            v.set_value(most_frequent(messages))
        if context.superstep() < int(context.get_config("rounds") or "10"):
            for edge in v.outgoing_edges(0):
                v.send(edge.vertex(), v.value())
        else:
            v.vote_to_halt()
