import inspect
import json
import subprocess

import pytest
from click.testing import CliRunner
from samples import EDGES, SWAP

import graft
from graft.cli import main
from support.loading import write_files
from support.programs import shortest_paths

# click 8.1, the last for Python 3.9, mixes the streams unless told not to. 8.2 has no such option.
STREAMS_APART = (
    {"mix_stderr": False} if "mix_stderr" in inspect.signature(CliRunner).parameters else {}
)


@pytest.fixture
def served(graftd, monkeypatch):
    monkeypatch.setenv("GRAFT_URL", graftd.url)
    monkeypatch.delenv("GRAFT_TOKEN", raising=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty repository as the current folder. Call it with files to write."""
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    monkeypatch.chdir(tmp_path)

    def write(files):
        write_files(tmp_path, files)
        return tmp_path

    return write


@pytest.fixture
def graft_command(served):
    """Runs the command in this process, and checks its exit status."""

    def run(*words, status=0):
        runner = CliRunner(**STREAMS_APART)
        result = runner.invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def rewrite(project, graft_command):
    project({"rules.json": json.dumps(SWAP)})
    return lambda *words, status=0: graft_command(
        "rewrite", "--rules", "rules.json", *words, status=status
    )


@pytest.fixture
def paths(project, served):
    project({"paths.py": shortest_paths(), "edges.csv": EDGES})
    return graft.compile_udf("paths.py")
