"""Shortest paths from the vertex `src`: Dijkstra's algorithm in each fragment, resumed wherever
another fragment finds a shorter way in. Edge property 0 is an integer length."""

import heapq
import math

import graphscope
from graphscope.analytical.udf.decorators import pie


def dijkstra(frag, context, heap):
    heapq.heapify(heap)
    while heap:
        distance, v = heapq.heappop(heap)
        if distance > context.get_node_value(v):
            continue
        for label in range(frag.edge_label_num()):
            for edge in frag.get_outgoing_edges(v, label):
                neighbor = edge.neighbor()
                through_v = distance + edge.get_int(0)
                if through_v < context.get_node_value(neighbor):
                    context.set_node_value(neighbor, through_v)
                    if frag.is_inner_node(neighbor):
                        heapq.heappush(heap, (through_v, neighbor))


@pie(vd_type="double", md_type="double")
class ShortestPaths:
    @staticmethod
    def Init(frag, context):
        for label in range(frag.vertex_label_num()):
            context.init_value(frag.nodes(label), label, math.inf, PIEAggregateType.kMinAggregate)
            context.register_sync_buffer(label, MessageStrategy.kSyncOnOuterVertex)

    @staticmethod
    def PEval(frag, context):
        graphscope.declare(graphscope.Vertex, source)
        heap = []
        for label in range(frag.vertex_label_num()):
            if frag.get_inner_node(label, context.get_config("src"), source):
                context.set_node_value(source, 0.0)
                heap.append((0.0, source))
        dijkstra(frag, context, heap)

    @staticmethod
    def IncEval(frag, context):
        heap = []
        for label in range(frag.vertex_label_num()):
            for v in frag.inner_nodes(label):
                if context.is_updated(v):
                    heap.append((context.get_node_value(v), v))
        dijkstra(frag, context, heap)
