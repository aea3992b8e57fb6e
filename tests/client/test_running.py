"""Programs from files and decorators, on the embedded engine. Most tests share one build."""

import math
import runpy
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import graft
from support.programs import COST_LINE, shortest_paths

pytestmark = [
    pytest.mark.usefixtures("served"),
    pytest.mark.filterwarnings("error::graft.GraftWarning"),
]

DISTANCES = {1: 1.5, 2: 3.5, 3: math.inf, 6: 0.0}

EVERYTHING_CAPTURED = """\
import graft
from math import sqrt

BASE = 16


def make(bonus):
    @graft.pregel("double", "double")
    class Scores:
        WEIGHT = BASE // 8

        @staticmethod
        def Init(v, context):
            print("visiting", v.id())
            v.set_value(score(v.get_int("age")) * Scores.WEIGHT + bonus)

        @staticmethod
        def Compute(messages, v, context):
            if context.get_config("mode") != "endless":
                v.vote_to_halt()

    return Scores


def score(age):
    return sqrt(BASE) + 60 // age


app = make(0.5)
"""


@pytest.fixture
def scores(project):
    project({"scores.py": EVERYTHING_CAPTURED})
    return runpy.run_path("scores.py")["app"]


def people(**ages):
    graph = nx.DiGraph()
    graph.add_nodes_from((name, {"age": age}) for name, age in ages.items())
    return graph


def values(result):
    assert list(result.columns) == ["id", "value"]
    return dict(zip(result["id"], result["value"]))


def test_a_file_a_frame_and_a_graph_give_one_result(paths):
    frame = pd.read_csv("edges.csv")
    graph = nx.from_pandas_edgelist(frame, "src", "dst", "km", nx.MultiDiGraph)
    for edges in ("edges.csv", Path("edges.csv"), frame, frame[["km", "dst", "src"]], graph):
        assert values(paths.run(edges, src=6)) == DISTANCES
    assert values(paths.run(frame, config={"src": frame.src[0]}, fragments=3)) == DISTANCES
    assert values(paths.run(frame, src=6, directed=False))[3] == 1
    assert not paths.run(frame, src=1).attrs["built"]


def test_networkx_nodes_come_back_as_they_are(paths):
    graph = nx.grid_2d_graph(3, 3)
    nx.set_edge_attributes(graph, 2, "weight")
    graph.add_node("alone")
    expected = nx.single_source_dijkstra_path_length(graph, (2, 1))
    assert values(paths.run(graph, src=str((2, 1)))) == {**expected, "alone": math.inf}


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ([1, 2], {}, "cannot run on a list"),
        (nx.DiGraph([(1, "1")]), {}, "both written `1`"),
        (nx.Graph([(1, 2)]), {"directed": True}, "undirected"),
        (pd.DataFrame({"a": [1, 2], "b": [2, None]}), {}, "row 1 of the edges"),
        ("edges.csv", {"src": [6]}, "`src` must be a number or text"),
        ("edges.csv", {"fragments": 0}, "`fragments` must be"),
        ("gone.csv", {}, "cannot read gone.csv"),
    ],
)
def test_a_bad_argument_is_explained(paths, graph, options, message):
    with pytest.raises(graft.InputError, match=message):
        paths.run(graph, **options)


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({}, "`src` is not given"),
        ({"src": 6.0}, "`src` is `6.0`, and no vertex has that id"),
        ({"src": 6, "source": 1}, "(?s)never reads the setting `source`.*`src`"),
        ({"src": 6, "fragment": 2}, "did you mean `fragments`"),
    ],
)
def test_a_slip_in_the_settings_is_warned_of(paths, settings, warning):
    with pytest.warns(graft.GraftWarning, match=warning) as caught:
        paths.run("edges.csv", **settings)
    assert len(caught) == 1


SWITCHED = """\
def pick(flag):
    return 1 if flag else 2

@pregel("int", "int")
class Switched:
    @staticmethod
    def Init(v, context):
        text = context.get_config("flag")
        v.set_value({})

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


@pytest.mark.parametrize("engine", ["embedded", "python"])
@pytest.mark.parametrize("off", [0, 0.0, "False", "no"])
@pytest.mark.parametrize("use", ["1 if text else 2", "int(not text)", "pick(text or False)"])
def test_a_switch_that_is_off_is_never_taken_for_on(use, off, engine):
    with pytest.raises(graft.RunError, match="arrives as text, which is true") as caught:
        graft.compile_udf(SWITCHED.format(use)).run(people(ann=1), flag=off, engine=engine)
    assert caught.value.diagnostics[0].line == 8


@pytest.mark.parametrize("use", ["int(text) if text else 10", 'int(text or "10")'])
def test_a_setting_of_zero_is_present(use):
    app = graft.compile_udf(SWITCHED.format(use))
    assert values(app.run(people(ann=1), flag=0, engine="python")) == {"ann": 0}


@pytest.mark.parametrize("engine", ["embedded", "python"])
def test_a_parameter_that_is_read_from_the_class_is_not_ignored(engine):
    source = SWITCHED.format("Switched.k").replace("Switched:\n", "Switched:\n    k: int = 3\n")
    with pytest.raises(graft.RunError, match="`Switched.k` is a constant") as caught:
        graft.compile_udf(source).run(people(ann=1), k=4, engine=engine)
    assert caught.value.diagnostics[0].line == 10


def test_a_vertex_hashes_as_its_id_under_cpython_too():
    app = graft.load_udf(SWITCHED.format("hash(v)"))
    assert values(app.run({"src": [5], "dst": [9]}, engine="python")) == {5: 5, 9: 9}


def test_a_note_names_the_line_of_the_file_where_objects_start():
    @graft.pregel
    class Frozen:
        @staticmethod
        def Init(v, context):
            ends = frozenset([limit()])
            v.set_value(len(ends))

        @staticmethod
        def Compute(messages, v, context):
            v.vote_to_halt()

    (note,) = Frozen.diagnostics
    assert f"line {note.line} has a value" in note.message


def limit():
    return 3


def test_a_constant_cannot_be_set_on_the_app(scores):
    with pytest.raises(AttributeError, match="would not change the compiled program"):
        scores.WEIGHT = 3


def test_the_decorator_picks_up_constants_helpers_and_closures(scores):
    assert values(scores.run(people(ann=30, bob=7))) == {"ann": 12.5, "bob": 24.5}


def test_a_run_error_points_into_the_helper(scores):
    with pytest.raises(graft.RunError) as caught:
        scores.run(people(baby=0))
    (error,) = caught.value.diagnostics
    assert (error.code, error.file, error.line) == ("ZeroDivisionError", "scores.py", 26)
    assert "return sqrt(BASE) + 60 // age" in str(caught.value)


def test_an_endless_program_meets_the_superstep_limit(scores):
    with pytest.raises(graft.RunError, match="still running after 10,000 supersteps"):
        scores.run(people(ann=30), mode="endless")


def test_the_decorator_reports_an_error_at_once(project):
    source = "from graft import pregel\n\n" + shortest_paths("edge.get_dubble(0)")
    project({"paths.py": source})
    with pytest.raises(graft.CompileError, match="get_double") as caught:
        runpy.run_path("paths.py")
    assert caught.value.diagnostics[0].place.startswith(f"paths.py:{COST_LINE + 2}:")
