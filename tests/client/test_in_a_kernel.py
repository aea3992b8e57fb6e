"""The magic and the decorators, in a real Jupyter kernel."""

import re
import zipfile

import pytest

from support import notebooks
from support.programs import COST_LINE, paths_cell, shortest_paths

DISTANCE = "Paths.run(edges, src=1).value.iloc[-1]"


@pytest.fixture(scope="module")
def kernel(graftd):
    with notebooks.kernel(graftd) as kernel:
        kernel.run("%load_ext graft\nimport pandas as pd\nfrom graft import pregel")
        kernel.run("edges = pd.DataFrame({'src': [1, 2], 'dst': [2, 3], 'km': [1.5, 2.0]})")
        yield kernel


def test_each_edit_of_a_cell_shows_its_own_result(kernel):
    for cost, distance in (("edge.get_double(0)", "3.5"), ("1", "2.0"), ("best + 5", "15.0")):
        kernel.run(paths_cell(cost))
        assert kernel.value(DISTANCE) == distance
    kernel.run(paths_cell("1"))
    assert kernel.value(DISTANCE) == "2.0"
    assert kernel.value("Paths.run(edges, src=1).attrs['built']") == "False"


def test_an_unchanged_cell_gives_the_same_bundle(kernel):
    for cell in (paths_cell(), shortest_paths()):
        kernel.run(cell)
        kernel.run("before = Paths.gar")
        kernel.run(cell)
        assert kernel.value("Paths.gar == before") == "True"


def test_a_constant_from_another_cell_is_never_stale(kernel):
    kernel.run("TOLL = 10\ndef cost(km):\n    return km + TOLL")
    kernel.run(paths_cell("cost(edge.get_double(0))"))
    assert kernel.value(DISTANCE) == "23.5"
    kernel.run("TOLL = 100")
    assert kernel.value(DISTANCE) == "203.5"


def test_a_class_with_no_methods_comes_from_its_latest_cell(kernel):
    first, second = (f"import enum\nclass Toll(enum.Enum):\n    ROAD = {n}" for n in (7, 8))
    for cell in (first, second, first):
        kernel.run(cell)
        kernel.run(paths_cell("Toll.ROAD.value"))
        assert kernel.value(f"{cell[-8:]!r} in Paths.source") == "True"


@pytest.mark.parametrize(
    ("make", "line"), [(paths_cell, COST_LINE + 1), (shortest_paths, COST_LINE)]
)
def test_a_compile_error_points_at_the_cell_s_line(kernel, make, line):
    error = kernel.attempt(make("edge.get_dubble(0)")).error
    assert re.match(rf"Cell In\[\d+\]:{line}:\d+: error", error)
    assert f" {line} |                 v.send(edge.vertex(), best + edge.get_dubble(0))" in error
    assert "Traceback" not in error


def test_an_error_in_a_helper_points_at_the_helper_s_cell(kernel):
    defined = kernel.run("def cost(edge):\n    return edge.get_dubble(0)\ncost").outputs[0]
    error = kernel.attempt(shortest_paths("cost(edge)")).error
    assert error.startswith(f"Cell In[{defined['execution_count']}]:2:")


def test_a_syntax_error_points_at_the_cell_s_line(kernel):
    assert re.match(rf"Cell In\[\d+\]:{COST_LINE + 1}:", kernel.attempt(paths_cell("+")).error)


def test_a_statement_that_will_not_run_is_pointed_out(kernel):
    assert "compiled, not run" in kernel.run(paths_cell() + "r = Paths.run(edges)").printed


def test_the_magic_takes_a_name_and_options(kernel):
    undecorated = shortest_paths().partition("\n")[2]
    cell = kernel.run(f"%%udf app --model pregel --vd-type double --md-type double\n{undecorated}")
    assert kernel.value("app.name") == "Paths"
    assert "cimport" in notebooks.shown(cell.outputs, "text/html")


def test_a_long_run_shows_progress_and_can_be_interrupted(kernel):
    def interrupt_at_progress(message):
        if "Superstep" in str(message["content"].get("data")) and not interrupted:
            interrupted.append(True)
            kernel.manager.interrupt_kernel()

    interrupted = []
    kernel.run(paths_cell())
    cycle = "pd.DataFrame({'a': [1, 2], 'b': [2, 1], 'km': [-1.0, -1.0]})"
    cell = kernel.attempt(f"Paths.run({cycle}, src=1, max_supersteps=10**9)", interrupt_at_progress)
    assert "KeyboardInterrupt" in cell.error
    assert cell.outputs[-1]["data"]["text/plain"] == ""
    assert kernel.value(DISTANCE) == "3.5"


def test_the_example_notebook(graftd, tmp_path):
    outputs = notebooks.run_example("graph_programs.ipynb", graftd, tmp_path)
    assert "Napoleon" in notebooks.shown(outputs, "text/html")
    (error,) = (each for each in outputs if each.output_type == "error")
    assert error.ename == "CompileError"
    assert zipfile.is_zipfile(tmp_path / "shortest_paths.gar")


@pytest.mark.full
def test_the_notebook_that_traces_funds(graftd, tmp_path):
    outputs = notebooks.run_example("tracing_funds.ipynb", graftd, tmp_path)
    assert "63,800 reached 3 exchanges.\n" in [each.get("text") for each in outputs]
    assert notebooks.shown(outputs, "text/html").count("<img") == 3
