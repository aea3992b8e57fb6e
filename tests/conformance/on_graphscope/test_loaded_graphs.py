"""A `graft.Graph` gives a program the same to read on GraphScope as on the embedded engine."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import graft
from support import udf_examples
from support.same_tables import assert_same_table, example_runs

pytestmark = pytest.mark.full

READER = """
def describe(owner, properties):
    return [
        (name, owner.get_str(number) if kind == "STRING" else owner.get_double(number))
        for number, (name, kind) in enumerate(properties)
    ]


@pregel("string", "string")
class Reader:
    @staticmethod
    def Init(v, context):
        edges = [
            str((edge.vertex().id(), describe(edge, context.edge_properties("e"))))
            for edge in v.outgoing_edges("e")
        ]
        v.set_value(str((describe(v, v.properties()), sorted(edges))))

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""
COLUMNS = {
    "at": [dt.date(2024, 1, 31), None, dt.date(1969, 1, 1)],
    "kind": pd.Categorical(["wire", None, "é"]),
    "fee": pd.array([None, 3, -4], "Int32"),
    "share": np.float32([0.25, np.nan, 2]),
    "is_paid": [True, False, True],
    "tiny": np.uint8([1, 2, 255]),
}


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("ids", [[1, 2, 7], ["a", "b", "alone"]])
def test_a_loaded_graph_moves_to_a_cluster(graftd, two_workers, ids, directed):
    a, b, _ = ids
    edges = {"from": [a, b, a], "to": [b, a, b], **COLUMNS}
    graph = graft.Graph(edges, {"id": ids, **COLUMNS}, directed=directed)
    app = graft.compile_udf(READER, client=graft.Client(graftd.url))
    here = app.run(graph)
    assert "('kind', 'wire'), ('fee', nan)" in here["value"][0]
    there = app.run(graph.to_graphscope(two_workers.session))
    assert dict(zip(there["id"], there["value"])) == dict(zip(here["id"], here["value"]))


@pytest.mark.parametrize("name", udf_examples.REFERENCES)
def test_an_example_gives_the_same_table_on_all_three_engines(graftd, two_workers, name):
    app, graph, configs = example_runs(graftd, name)
    loaded = graph.to_graphscope(two_workers.session)
    for config in configs:
        there = two_workers.run_app(app, loaded, **config)
        for engine in ("embedded", "python"):
            assert_same_table(app.run(graph, engine=engine, **config), there)
