"""The runtime visits vertices in blocks of 64, which no program may notice."""

import pandas as pd

from support.udf_hosts import EmbeddedHost

LABEL_SIZES = [1, 63, 64, 65, 130]

COUNTING = """
@pregel(vd_type="int64", md_type="int64")
class Counting:
    @staticmethod
    def Init(v, context):
        v.set_value(v.value() + 100)

    @staticmethod
    def Compute(messages, v, context):
        v.set_value(v.value() + 1)
        if context.superstep() == int(v.id()) % 3:
            v.vote_to_halt()
"""

ECHO = """
@pregel(vd_type="double", md_type="double")
class Echo:
    @staticmethod
    def Init(v, context):
        v.set_value(0.0)

    @staticmethod
    def Compute(messages, v, context):
        if context.superstep() == 0:
            share = -0.0 if int(v.id()) % 50 == 49 else 1.0
            for e in v.outgoing_edges(0):
                v.send(e.vertex(), share)
        else:
            v.set_value(10 + sum(messages))
        v.vote_to_halt()
"""


def test_each_vertex_has_one_turn_a_superstep(graftd):
    bundle, host = graftd.bundle(COUNTING), EmbeddedHost(fragments=1)
    vertices = {f"v{size}": pd.DataFrame({"id": range(size)}) for size in LABEL_SIZES}
    loop = pd.DataFrame({"source": [0], "target": [0]})
    graph = host.graph([("e", "v1", "v1", loop)], vertices)
    for size in LABEL_SIZES:
        assert host.run(bundle, graph, f"v{size}") == {v: 101 + v % 3 for v in range(size)}


def test_a_message_that_adds_nothing_wakes_its_vertex(graftd):
    count, host = 333, EmbeddedHost(fragments=1)
    ring = pd.DataFrame({"source": range(count), "target": [*range(1, count), 0]})
    graph = host.graph(ring, pd.DataFrame({"id": range(count)}))
    expected = {(v + 1) % count: 10 if v % 50 == 49 else 11 for v in range(count)}
    assert host.run(graftd.bundle(ECHO), graph) == expected
