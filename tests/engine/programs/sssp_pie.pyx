# cython: language_level=3, auto_pickle=False, binding=False
# Dijkstra's algorithm in each fragment, typed by hand.
cimport graft
from libc.stdint cimport int64_t

cdef extern from *:
    cppclass Entry "graft::Tuple<double, int64_t, graft::Vertex>":
        Entry()
        Entry(double, int64_t, graft.Vertex)
        double distance "item<0>"()
        graft.Vertex vertex "item<2>"()

cdef graft.SyncBuffer[double] values


cdef int relax(graft.List[Entry] heap) except -1:
    cdef Entry entry
    cdef graft.Edges edges
    cdef graft.Edge e
    cdef double distance
    cdef int64_t i, label, order = heap.size()
    heap.heapify()
    while heap.size():
        graft.poll()
        entry = heap.heappop()
        if entry.distance() > values.get(entry.vertex()):
            continue
        for label in range(graft.label_count(graft.EDGE)):
            edges = entry.vertex().outgoing_edges(label)
            for i in range(edges.size()):
                e = edges.at(i)
                distance = entry.distance() + e.get_int(0)
                if distance < values.get(e.vertex()):
                    values.set(e.vertex(), distance)
                    if e.vertex().is_inner():
                        order = graft.add(order, 1)
                        heap.heappush(Entry(distance, order, e.vertex()))
    return 0


cdef int SSSP_Init() except -1:
    cdef int64_t label
    for label in range(graft.label_count(graft.VERTEX)):
        values.init_value(graft.nodes(label), label, 1000000000.0, graft.kMinAggregate, 6)
        values.register_sync_buffer(label)
    return 0


cdef int SSSP_PEval() except -1:
    cdef graft.List[Entry] heap = graft.List[Entry].create()
    cdef graft.Vertex source
    cdef int64_t label
    for label in range(graft.label_count(graft.VERTEX)):
        if graft.get_inner_node(label, graft.get_config(b"src"), source):
            values.set(source, 0.0)
            heap.append(Entry(0.0, heap.size(), source))
    return relax(heap)


cdef int SSSP_IncEval() except -1:
    cdef graft.List[Entry] heap = graft.List[Entry].create()
    cdef graft.Vertices inner
    cdef graft.Vertex v
    cdef int64_t i, label
    for label in range(graft.label_count(graft.VERTEX)):
        inner = graft.inner_nodes(label)
        for i in range(inner.size()):
            v = inner.at(i)
            if values.is_updated(v):
                heap.append(Entry(values.get(v), heap.size(), v))
    return relax(heap)


cdef int start_query() except -1:
    graft.source_lines(b"sssp.py", b"32:20")
    graft.describe_values(graft.DOUBLE, b"()")
    graft.pie(&values, SSSP_Init, SSSP_PEval, SSSP_IncEval)
    return 0


cdef int end_query() except -1:
    return 0


include "graft/frame.pxi"
