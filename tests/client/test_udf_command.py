"""`graft udf compile` and `graft udf run`."""

import io
import zipfile
from pathlib import Path

import pytest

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
