"""`graft udf compile` and `graft udf run`."""

import io
import math
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet
import pytest

from graft.graphs.output import to_csv, to_parquet
from support.programs import COST_LINE, shortest_paths

pytestmark = pytest.mark.filterwarnings("error::graft.GraftWarning")


def test_run_prints_csv(paths, graft_command):
    expected = "id,value\n1,1.5\n2,3.5\n3,inf\n6,0.0\n"
    for program in ("paths.py", paths.save()):
        run = graft_command("udf", "run", program, "--edges", "edges.csv", "--set", "src=6")
        assert run.stdout == expected


def test_run_quotes_text_ids_and_keeps_prints_out_of_the_csv(project, graft_command):
    project(
        {
            "p.py": shortest_paths("len(str(print('hello', flush=True)))"),
            "e.tsv": "Doe, J\tZoë\t1\n",
        }
    )
    run = graft_command("udf", "run", "p.py", "--edges", "e.tsv", "--set", "src=Doe, J")
    assert run.stdout == 'id,value\n"Doe, J",0.0\nZoë,4.0\n'
    assert "hello" in run.stderr


def test_run_explains_a_bad_setting_and_a_bad_bundle(paths, project, graft_command):
    project({"bad.gar": "no zip"})
    run = "udf", "run", "--edges", "edges.csv"
    assert "not NAME=VALUE" in graft_command(*run, "paths.py", "--set", "6", status=2).stderr
    assert "bundle" in graft_command(*run, "bad.gar", status=2).stderr


def test_compile_writes_the_cython_and_the_bundle(paths, graft_command):
    pyx, gar = map(Path, graft_command("udf", "compile", "paths.py", "-o", "out").stdout.split())
    assert gar == Path("out", f"{paths.module}.gar")
    assert zipfile.ZipFile(io.BytesIO(gar.read_bytes())).read(pyx.name) == pyx.read_bytes()
    assert graft_command("udf", "compile", "paths.py", "-o", "-").stdout == pyx.read_text()


def test_compile_shows_an_error_with_a_caret(project, graft_command):
    project({"p.py": shortest_paths("cost").replace("\n", "\r\n").encode("utf-8-sig")})
    report = graft_command("udf", "compile", "p.py", status=2).stderr
    assert report.startswith(f"p.py:{COST_LINE}:46: error[")
    assert f"best + cost)\n    | {' ' * 45}^^^^" in report


def test_run_shows_a_warning_with_its_line(paths, graft_command):
    run = graft_command("udf", "run", "paths.py", "--edges", "edges.csv", "--set", "src=06")
    assert run.stderr.startswith("paths.py:9: warning[no-such-vertex]")


def test_run_takes_vertices_and_ends_and_writes_parquet(paths, project, graft_command):
    project({"towns.csv": "size,id\n5,9\n7,2\n8,1\n"})
    pd.DataFrame({"road": [7], "a": [1], "b": [2]}).to_parquet("roads.parquet")
    run = "udf", "run", "paths.py", "--edges", "roads.parquet", "--set", "src=2"
    assert "--source and --target" in graft_command(*run, status=2).stderr
    graft_command(*run, "--source=b", "--target=a", "--vertices=towns.csv", "-o", "out.parquet")
    expected = {"id": [1, 2, 9], "value": [7, 0, math.inf]}
    assert pd.read_parquet("out.parquet").to_dict("list") == expected


def test_text_in_the_csv_is_no_formula(paths, project, graft_command):
    project({"e.csv": "src,dst,km\n=1+1,@home,-1\n@home,-5,0\n-5,-x,0\n"})
    run = graft_command("udf", "run", "paths.py", "--edges", "e.csv", "--set", "src==1+1")
    assert run.stdout == "id,value\n-5,-1.0\n'-x,-1.0\n'=1+1,0.0\n'@home,-1.0\n"


def test_composite_values_are_written_as_json_or_lists():
    result = pd.DataFrame(
        {"set": [{2, 1}, set()], "dict": [{1: "a"}, None], "id": pd.Series([3, None], dtype=object)}
    )
    assert to_csv(result) == b'set,dict,id\n"[1, 2]","{""1"": ""a""}",3\n[],,\n'
    assert pyarrow.parquet.read_table(io.BytesIO(to_parquet(result))).to_pydict() == {
        "set": [[1, 2], []],
        "dict": ['{"1": "a"}', None],
        "id": [3, None],
    }
