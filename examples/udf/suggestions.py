"""People you may know: the `count` strangers with whom a vertex has the most neighbours in common."""

from collections import Counter

from graft import Vertex, pregel


@pregel(vd_type=list[tuple[Vertex, int]], md_type=set[Vertex])
class Suggestions:
    count: int = 3

    @staticmethod
    def Init(v, context):
        v.set_value([])

    @staticmethod
    def Compute(messages, v, context):
        friends = {edge.vertex() for edge in v.outgoing_edges("e")}
        if context.superstep() == 0:
            for friend in friends:
                v.send(friend, friends)
        else:
            common = Counter(u for theirs in messages for u in theirs - friends if u != v)
            ranked = sorted(common.items(), key=lambda pair: (-pair[1], pair[0]))
            v.set_value(ranked[: context.params.count])
        v.vote_to_halt()
