"""A random walk from each vertex, of `length` vertices or up to a dead end, as DeepWalk wants them.
The run's `seed` decides the walks, on any number of fragments and threads."""

import random

from graft import Vertex, pregel


@pregel(vd_type=list[Vertex], md_type=list[Vertex])
class RandomWalks:
    length: int = 8

    @staticmethod
    def Init(v, context):
        v.set_value([])

    @staticmethod
    def Compute(messages, v, context):
        # Neither messages nor edges have a promised order.
        walks = sorted(messages, key=lambda walk: walk[0]) if context.superstep() > 0 else [[v]]
        neighbours = sorted(edge.vertex() for edge in v.outgoing_edges("e"))
        for walk in walks:
            has_come_home = len(walk) <= context.superstep()
            if has_come_home:
                v.set_value(walk)
            elif neighbours and len(walk) < context.params.length:
                walk.append(random.choice(neighbours))
                v.send(walk[-1], walk)
            else:
                v.send(walk[0], walk)
        v.vote_to_halt()
