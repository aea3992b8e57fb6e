"""`engine="python"` as its users meet it: with no server and no compiler."""

import json
import os
import runpy
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from samples import EDGES

import graft
from support import ROOT, notebooks
from support.programs import COST_LINE, paths_cell, shortest_paths

pytestmark = pytest.mark.filterwarnings("error::graft.GraftWarning")

NO_SERVER = "http://127.0.0.1:1"
SCRIPT = """\
import graft

TOLL = 0


def cost(edge):
    km = edge.get_double(0)
    if km > 100:
        return 0
    breakpoint()
    return km + TOLL


@graft.pregel("double", "double")
class Costs:
    @staticmethod
    def Init(v, context):
        v.set_value(sum(map(cost, v.outgoing_edges("e"))))

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()


print(Costs.run({"src": [1], "dst": [2], "km": [1.5]}, engine="python")["value"].tolist())
"""
SPECIAL_FORMS = """\
%pip install nothing
import zlib
import a_library_that_is_not_installed
from graphscope.framework.app import AppAssets

TOLLS = {}
for name in "ab":
    TOLLS[name] = 2
raise SystemExit


@pregel("string", "string")
class Forms(AppAssets):
    @staticmethod
    def Init(v, context):
        text = string(b"")
        text.append(to_string(context.math.floor(2.5)))
        text.append(b"," + v.id())
        facts = (
            text, text.size(), v.id() == b"1", text.split(b","),
            context.edge_properties(0)[0].first, zlib.crc32(v.id().encode()),
            limits.INT_MAX, TOLLS[b"a"],
        )
        v.set_value(repr(facts))

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


@pytest.fixture(autouse=True)
def nothing_else(project, monkeypatch):
    monkeypatch.setenv("GRAFT_URL", NO_SERVER)
    monkeypatch.setenv("CXX", "false")
    project({"edges.csv": EDGES, "paths.py": shortest_paths(), "script.py": SCRIPT})


def python(*words, typed="", **variables):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "client"), **variables}
    command = sys.executable, *words
    done = subprocess.run(command, input=typed, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_breakpoint_stops_in_the_user_s_own_file():
    printed = python("script.py", typed="p km * 2\nlist\ncontinue\n")
    assert f"> {Path.cwd() / 'script.py'}(" in printed
    assert "(Pdb) 3.0\n" in printed
    assert "return km + TOLL" in printed
    assert printed.endswith("[1.5, 0.0]\n")


def test_coverage_sees_which_lines_ran():
    python("-m", "coverage", "run", "--include=script.py", "script.py", PYTHONBREAKPOINT="0")
    report = json.loads(python("-m", "coverage", "json", "-q", "-o", "-"))
    assert report["files"]["script.py"]["missing_lines"] == [9]


def test_a_decorated_class_needs_the_server_only_for_another_engine(monkeypatch):
    monkeypatch.setenv("PYTHONBREAKPOINT", "0")
    with pytest.raises(graft.ServerError):
        runpy.run_path("script.py")["Costs"].run("edges.csv")


def test_an_error_is_located_and_keeps_the_program_s_frames(project):
    project({"paths.py": shortest_paths("1 / (edge.get_double(0) - 2)")})
    with pytest.raises(graft.RunError) as caught:
        graft.load_udf("paths.py").run("edges.csv", src=6, engine="python")
    (error,) = caught.value.diagnostics
    assert (error.code, error.file, error.line) == ("ZeroDivisionError", "paths.py", COST_LINE)
    *_, (frame, line) = traceback.walk_tb(caught.tb)
    assert (frame.f_locals["v"].id(), line) == ("1", COST_LINE)


def test_graphscope_s_forms_work_and_only_what_the_class_needs_is_run():
    result = graft.load_udf(SPECIAL_FORMS).run("edges.csv", engine="python")
    facts = "2.000000,1", 10, True, ["2.000000", "1"], "km", 2212294583, 2**31 - 1, 2
    assert result["value"][0] == repr(facts)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("class A:\n    pass\n", "no-program"),
        (shortest_paths("+"), "syntax-error"),
        (shortest_paths().replace("Compute", "compute"), "missing-method"),
        (shortest_paths().replace('"double"', '"dubble"'), "unknown-type"),
    ],
)
def test_what_is_no_program_is_explained(source, code):
    with pytest.raises(graft.CompileError) as caught:
        graft.load_udf(source).run("edges.csv", engine="python")
    assert caught.value.diagnostics[0].code == code


def test_the_command():
    words = "udf", "run", "paths.py", "--edges=edges.csv", "--set=src=6", "--engine=python"
    assert python("-m", "graft", *words) == "id,value\n1,1.5\n2,3.5\n3,inf\n6,0.0\n"


def test_a_cell_runs_and_shows_its_lines_to_a_debugger(graftd):
    with notebooks.kernel(graftd, GRAFT_URL=NO_SERVER) as kernel:
        kernel.run("%load_ext graft\nimport traceback")
        cell = kernel.run(paths_cell("len(str(traceback.print_stack(limit=1)))"))
        assert "no-server" in cell.printed
        printed = kernel.run("Paths.run({'a': [1], 'b': [2]}, src=1, engine='python')").printed
    assert f"line {COST_LINE + 1}, in Compute\n    v.send(edge.vertex(), best + len(" in printed


def test_a_breakpoint_does_not_trouble_a_server(graftd):
    assert "(Pdb) 1.5\n" in python("script.py", typed="p km\ncontinue\n", GRAFT_URL=graftd.url)
