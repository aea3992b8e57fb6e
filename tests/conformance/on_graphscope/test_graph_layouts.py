"""Each way in which GraphScope can store a graph is a C++ type, for which a bundle is built."""

import numpy as np
import pandas as pd
import pytest
from graphscope import AnalyticalEngineInternalError

WALK = """
@pregel(vd_type="int64", md_type="int64")
class Walk:
    @staticmethod
    def Init(v, context):
        v.set_value(0)

    @staticmethod
    def Compute(messages, v, context):
        total = v.value() + sum(messages)
        if context.superstep() == 0:
            for edge in v.outgoing_edges(0):
                total += int(edge.vertex().id()) * edge.get_int("weight")
                v.send(edge.vertex(), 1)
            for edge in v.incoming_edges(0):
                total -= 3 * int(edge.vertex().id()) * edge.get_int("weight")
        v.set_value(total)
        v.vote_to_halt()
"""
LINKED, ISOLATED, EDGES = 200, 20, 1500
LAYOUTS = {
    "compact edges": {"compact_edges": True},
    "local vertex map": {"vertex_map": "local"},
    "perfect hash": {"use_perfect_hash": True},
    "32-bit ids": {"oid_type": "int32"},
    "32-bit handles": {"vid_type": "uint32"},
}


def skewed_edges(id_type):
    """With loops, parallel edges, and lists longer than a batch of the compact encoding."""
    random = np.random.default_rng(1)
    sources, targets = (LINKED * random.random((2, EDGES)) ** 3).astype(id_type)
    weights = random.integers(1, 100, EDGES)
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights})


def walk_in_python(edges):
    totals = dict.fromkeys(range(LINKED + ISOLATED), 0)
    for source, target, weight in edges.to_numpy().tolist():
        totals[source] += target * weight
        totals[target] += 1 - 3 * source * weight
    return totals


@pytest.mark.full  # GraphScope first compiles its own code for the layout, which takes minutes
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_gives_pythons_result(two_workers, graftd, layout):
    id_type = layout.get("oid_type", "int64")
    edges = skewed_edges(id_type)
    # In one call, since a graph with compact edges takes no additions.
    graph = two_workers.session.load_from(
        edges={"e": (edges, ["weight"], (0, "v"), (1, "v"))},
        vertices={"v": pd.DataFrame({"id": np.arange(LINKED + ISOLATED, dtype=id_type)})},
        **layout,
    )
    assert two_workers.run(graftd.bundle(WALK), graph) == walk_in_python(edges)


PROJECTED = """
@pregel(vd_type="string", md_type="int64")
class Projected:
    @staticmethod
    def Init(v, context):
        labels = range(context.edge_label_num())
        weights = [e.get_int(0) for label in labels for e in v.outgoing_edges(label)]
        count = context.get_total_vertices_num()
        v.set_value(f"{count} {context.vertex_labels()} {context.edge_labels()} {weights}")

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


def test_what_project_drops_is_not_seen(two_workers, graftd):
    """GraphScope keeps the dropped labels and properties, under their old numbers."""
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 1], "age": [8, 9], "weight": [3, 4]})
    ids = pd.DataFrame({"id": [1, 2]})
    whole = two_workers.graph(
        [("old", "later", "later", edges), ("e", "v", "v", edges), ("far", "v", "later", edges)],
        {"v": ids, "later": ids},
    )
    bundle = graftd.bundle(PROJECTED)
    with pytest.raises(AnalyticalEngineInternalError, match="dropped a vertex label before"):
        two_workers.run(bundle, whole.project({"later": None}, {"old": None}), label="later")
    found = two_workers.run(bundle, whole.project({"v": None}, {"e": ["weight"]}))
    assert found == {1: "2 ['v'] ['e'] [3]", 2: "2 ['v'] ['e'] [4]"}
