# cython: language_level=3, auto_pickle=False, binding=False
# Shortest paths, typed by hand: the runtime can be tested without the compiler.
cimport graft
from libc.stdint cimport int64_t

cdef graft.Values[double] values
cdef graft.MinMailbox[double] mailbox
cdef graft.Id source


cdef int SSSP_Init(graft.Vertex v) except -1:
    values.set(v, 1000000000.0)
    return 0


cdef int SSSP_Compute(graft.Messages[double] messages, graft.Vertex v) except -1:
    cdef double best = 0.0 if v.has_id(source) else 1000000000.0
    cdef double message
    cdef graft.Edges edges
    cdef graft.Edge e
    cdef int64_t i, label
    for i in range(messages.size()):
        message = messages.at(i)
        if message < best:
            best = message
    if best < values.get(v):
        values.set(v, best)
        for label in range(graft.label_count(graft.EDGE)):
            edges = v.outgoing_edges(label)
            for i in range(edges.size()):
                e = edges.at(i)
                mailbox.send(e.vertex(), best + e.get_int(0))
    v.vote_to_halt()
    return 0


cdef int compute(graft.Vertex v) except -1:
    return SSSP_Compute(mailbox.inbox(v), v)


cdef int start_query() except -1:
    global source
    graft.source_lines(b"sssp.py", b"12:5 17:9 23:10 26:12 29:15 32:16")
    source = graft.make_id(graft.get_config(b"src"))
    graft.describe_values(graft.DOUBLE, b"()")
    graft.pregel(&values, &mailbox, SSSP_Init, compute, NULL)
    return 0


cdef int end_query() except -1:
    return 0


include "graft/frame.pxi"
