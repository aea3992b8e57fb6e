"""`engine="python"` and the embedded engine give the same table."""

import datetime

import networkx as nx
import pytest

import graft
from support import udf_examples
from support.marks import cases
from support.same_tables import assert_same_table, example_runs

pytestmark = pytest.mark.filterwarnings("error::graft.GraftWarning")

ENGINES = ["embedded", "python"]


@pytest.mark.parametrize("name", cases(udf_examples.REFERENCES, ("sssp_pie", "matching")))
def test_an_example(graftd, name):
    app, graph, configs = example_runs(graftd, name)
    for config in configs:
        for fragments in (1, 3):
            runs = (app.run(graph, engine=each, fragments=fragments, **config) for each in ENGINES)
            compiled, interpreted = runs
            assert_same_table(interpreted, compiled)
            for figure in ("supersteps", "active", "messages"):
                assert interpreted.attrs[figure] == compiled.attrs[figure]


def path(length):
    graph = nx.path_graph(length, nx.DiGraph)
    nx.set_edge_attributes(graph, 1, "km")
    return graph


@pytest.mark.parametrize("engine", ENGINES)
def test_the_error_at_the_limit_has_the_values_so_far(paths, engine):
    with pytest.raises(graft.RunError, match="still running after 2 supersteps") as caught:
        paths.run(path(4), src=0, max_supersteps=2, engine=engine)
    so_far = caught.value.result
    assert so_far["value"].tolist() == [0, 1, float("inf"), float("inf")]
    assert (so_far.attrs["active"], so_far.attrs["messages"]) == ([4, 1], [1, 1])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_run_that_makes_progress_is_not_stopped(paths, engine):
    assert paths.run(path(12_000), src=0, engine=engine)["value"].iloc[-1] == 11_999


PARAMETERS = """
from dataclasses import dataclass
from typing import NamedTuple

from graft import Vertex, pregel


class Stop(NamedTuple):
    at: Vertex
    minutes: float


@dataclass
class Plan:
    stops: set[Stop]
    fares: dict[Vertex, float]
    since: int | None


@pregel(vd_type=Plan, md_type=int)
class Echo:
    plan: Plan
    surcharge: float = 1

    @staticmethod
    def Init(v, context):
        plan = context.params.plan
        fares = {u: fare + context.params.surcharge for u, fare in plan.fares.items() if u != v}
        v.set_value(Plan({stop for stop in plan.stops if stop.at == v}, fares, plan.since))

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


@pytest.mark.parametrize("engine", cases(ENGINES, ["python"]))
def test_parameters_and_values_name_vertices_by_the_caller_s_ids(served, engine):
    app, a, b = graft.compile_udf(PARAMETERS), (0, 0), (0, 1)
    graph = nx.DiGraph([(a, b)])
    plan = {"stops": [(a, 5)], "fares": {a: 2}, "since": datetime.date(1970, 1, 2)}
    assert app.run(graph, plan=plan, engine=engine).to_dict("list") == {
        "id": [a, b],
        "stops": [{(a, 5.0)}, set()],
        "fares": [{}, {a: 3.0}],
        "since": [86_400_000_000] * 2,
    }
    for slip, message in (
        ({}, "`plan`, of type Plan, is not given"),
        ({"plan": plan, "surcharge": "1"}, "`surcharge` must be float"),
        ({"plan": plan, "surchage": 1}, "did you mean `surcharge`"),
    ):
        with pytest.raises(graft.InputError, match=message):
            app.run(graph, engine=engine, **slip)


@pytest.mark.full
def test_text_ids_with_gaps_have_one_type_on_both(graftd):
    app, _, _ = example_runs(graftd, "paths_with_predecessor")
    graph = graft.Graph({"src": ["a"], "dst": ["b"], "weight": [2]})
    assert_same_table(*(app.run(graph, src="a", engine=each) for each in ENGINES))


INTEGERS_AS_FLOATS = """
from dataclasses import dataclass

from graft import pregel


@dataclass
class State:
    share: float
    shown: str


@pregel(vd_type=State, md_type="tuple[double, list[float], State]")
class Show:
    @staticmethod
    def Init(v, context):
        v.set_value(State(1, ""))
        v.send(v, (2, [3], v.value()))

    @staticmethod
    def Compute(messages, v, context):
        for number, numbers, state in messages:
            v.value().shown = f"{number} {numbers[0]} {state.share}"
        v.vote_to_halt()
"""


@pytest.mark.parametrize("engine", cases(ENGINES, ["python"]))
def test_what_a_container_or_a_data_class_holds_is_not_converted(served, engine):
    result = graft.compile_udf(INTEGERS_AS_FLOATS).run(path(2), engine=engine)
    assert result["shown"].tolist() == ["2.0 3 1"] * 2
    assert result["share"].dtype == "float64"


HUGE_AMONG_FLOATS = """
from graft import pregel


@pregel(vd_type=object)
class Label:
    @staticmethod
    def Init(v, context):
        v.set_value([0.5, 2**53 + 1, "an object"][int(v.id())])

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


@pytest.mark.parametrize("engine", cases(ENGINES, ["python"]))
def test_a_column_of_objects_rounds_no_integer(served, engine):
    result = graft.compile_udf(HUGE_AMONG_FLOATS).run(path(2), engine=engine)
    assert result["value"].tolist() == [0.5, 2**53 + 1]
