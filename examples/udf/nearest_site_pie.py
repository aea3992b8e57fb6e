"""The nearest of `sites` that leads to each vertex, and its distance, by Dijkstra's algorithm in each
fragment. Ties go to the lesser site."""

import heapq
import math
from typing import NamedTuple

from graft import Vertex, pie


class Reach(NamedTuple):
    distance: float
    site: Vertex | None


def dijkstra(frag, context, starts):
    heap = [(context.get_node_value(v), v) for v in starts]
    heapq.heapify(heap)
    while heap:
        reach, v = heapq.heappop(heap)
        if reach != context.get_node_value(v):
            continue
        for edge in frag.get_outgoing_edges(v, "e"):
            u = edge.neighbor()
            further = reach._replace(distance=reach.distance + edge.get_double("weight"))
            if further < context.get_node_value(u):
                context.set_node_value(u, further)
                if frag.is_inner_node(u):
                    heapq.heappush(heap, (further, u))


@pie(vd_type=Reach)
class NearestSite:
    sites: list[Vertex]

    @staticmethod
    def Init(frag, context):
        unreached = Reach(math.inf, None)
        context.init_value(frag.nodes("v"), "v", unreached, PIEAggregateType.kMinAggregate)
        context.register_sync_buffer("v", MessageStrategy.kSyncOnOuterVertex)

    @staticmethod
    def PEval(frag, context):
        own = [site for site in context.params.sites if frag.is_inner_node(site)]
        for site in own:
            context.set_node_value(site, Reach(0.0, site))
        dijkstra(frag, context, own)

    @staticmethod
    def IncEval(frag, context):
        dijkstra(frag, context, [v for v in frag.inner_nodes("v") if context.is_updated(v)])
