"""One kernel, one cell, on the embedded engine and on real GraphScope."""

import re

import pytest

from support import notebooks
from support.programs import COST_LINE, paths_cell

pytestmark = pytest.mark.full

SETUP = """
%load_ext graft
import pandas as pd
from support.cluster import Cluster

cluster = Cluster(workers=2)
edges = pd.DataFrame({"src": [1, 2], "dst": [2, 3], "km": [1.5, 2.0]})
graph = cluster.graph(edges)


def distances(graph, src=1):
    return Paths.run(graph, src=src).sort_values("id").values.tolist()
"""
TWO_LABELS = """
towns = cluster.graph(
    [("e", "home", "shop", edges[:1])],
    {"home": pd.DataFrame({"id": [1, 2]}), "shop": pd.DataFrame({"id": [2]})},
)
"""
DIVIDES = "1 / (edge.get_double(0) - 2)"


@pytest.fixture(scope="module")
def kernel(graftd):
    with notebooks.kernel(graftd) as kernel:
        kernel.run(SETUP)
        yield kernel
        kernel.run("cluster.close()")


def test_each_edit_of_a_cell_shows_its_own_result_on_both_engines(kernel):
    for cost, second, third in (
        ("edge.get_double(0)", 1.5, 3.5),
        ("best + 5", 5.0, 15.0),
        ("edge.get_double(0)", 1.5, 3.5),
    ):
        kernel.run(paths_cell(cost))
        expected = str([[1.0, 0.0], [2.0, second], [3.0, third]])
        assert kernel.value("distances(edges)") == expected
        assert kernel.value("distances(graph)") == expected


def test_an_error_on_the_cluster_points_at_the_cell_s_line(kernel):
    kernel.run(paths_cell(DIVIDES))
    error = kernel.attempt("distances(graph)").error
    assert re.match(rf"Cell In\[\d+\]:{COST_LINE + 1}: error\[ZeroDivisionError\]", error)
    assert kernel.value("distances(graph, src=3)[-1]") == "[3.0, 0.0]"


def test_a_result_tells_several_vertex_labels_apart(kernel):
    kernel.run(paths_cell())
    kernel.run(TWO_LABELS)
    rows = "Paths.run(towns, src=1).sort_values(['label', 'id']).values.tolist()"
    assert kernel.value(rows) == "[[1, 0.0, 'home'], [2, inf, 'home'], [2, 1.5, 'shop']]"


def test_reading_graphscope_s_edge_id_is_warned_of(kernel):
    kernel.run(paths_cell())
    kernel.run('with_ids = cluster.session.g().add_edges(edges, "e", src_label="v", dst_label="v")')
    warning = f":{COST_LINE + 1}: GraftWarning: `edge.get_double(0)` reads the edge id"
    assert warning in kernel.attempt("distances(with_ids)").printed
    assert "edge id" not in kernel.run("distances(graph)").printed


def test_options_of_the_embedded_engine_are_refused(kernel):
    kernel.run(paths_cell())
    assert "`fragments` does not apply" in kernel.attempt("Paths.run(graph, fragments=2)").error


RECORDS = """
from typing import NamedTuple
from graft import Vertex, pregel

class Heard(NamedTuple):
    senders: list[Vertex]
    scaled: float | None

@pregel(vd_type=Heard)
class Listen:
    scales: dict[Vertex, float]

    @staticmethod
    def Init(v, context):
        context.register_aggregator("n", PregelAggregatorType.kInt64SumAggregator, persistent=True)
        context.aggregate("n", 1)
        v.send(1, v)

    @staticmethod
    def Compute(messages, v, context):
        v.set_value(Heard(sorted(messages), context.params.scales.get(v)))
        v.vote_to_halt()

def heard(graph):
    table = Listen.run(graph, scales={2: 0.5})
    return table.to_dict("list"), table.attrs["aggregators"]
"""


def test_records_parameters_and_aggregators_on_both_engines(kernel):
    kernel.run(RECORDS)
    columns = {"id": [1, 2, 3], "senders": [[1, 2, 3], [], []], "scaled": [None, 0.5, None]}
    assert kernel.value("heard(edges)") == kernel.value("heard(graph)")
    assert kernel.value(f"heard(graph) == ({columns}, {{'n': 3}})") == "True"
