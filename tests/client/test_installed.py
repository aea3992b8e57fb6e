"""Graft as users get it: installed outside the checkout, and as a pre-commit hook."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from graft.private.server import PrivateServer
from support import ROOT
from support.guides import check_output, readme_jobs, write_graft_command
from support.programs import shortest_paths
from support.server import GRAFTD, Server

MODEL = "from torch import nn\n\nhead = nn.Sequential(nn.ReLU())\n"
PYPROJECT = '[[tool.graft.rules]]\nmatch.type = "nn.ReLU"\nreplace.layer = "nn.GELU()"\n'
COMMIT = "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Add"


def run(*command, status=0, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**environment, **{name: str(value) for name, value in variables.items()}},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def commit_all(folder):
    for command in (("git", "init", "-q"), ("git", "add", "."), COMMIT):
        run(*command, cwd=folder)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository with the working tree's files, which may be ahead of the last commit."""
    folder = tmp_path_factory.mktemp("graft")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    commit_all(folder)
    return folder


@pytest.fixture
def user_project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "net.py").write_text(MODEL)
    (folder / "pyproject.toml").write_text(PYPROJECT)
    return folder


@pytest.fixture(scope="module")
def installed_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("meson", "install", "--no-rebuild", "-C", GRAFTD.parent, "--destdir", folder)
    (program,) = folder.rglob("bin/graftd")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("support.server.GRAFTD", program)
        server = Server("--workers", "1")
    with server:
        yield server


def from_wheel(repository, folder):
    run(sys.executable, "-m", "build", "--outdir", folder, repository / "client")
    (wheel,) = folder.glob("*.whl")
    return wheel.as_uri()


def from_git(repository, folder):
    return f"git+{repository.as_uri()}#subdirectory=client"


@pytest.mark.parametrize("origin", [from_wheel, pytest.param(from_git, marks=pytest.mark.full)])
def test_an_installed_client_does_both_jobs(
    origin, repository, installed_server, user_project, tmp_path
):
    address, programs = origin(repository, tmp_path / "dist"), tmp_path / "environment" / "bin"
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    install = (
        sys.executable,
        "-m",
        "pip",
        "--python",
        programs / "python",
        "install",
        "--no-compile",
    )

    def graft(*words, status=0):
        command = programs / "graft", *words
        return run(*command, status=status, cwd=user_project, GRAFT_URL=installed_server.url)

    run(*install, f"graft-client @ {address}")
    graft("rewrite", "--write")
    assert (user_project / "net.py").read_text() == MODEL.replace("ReLU", "GELU")
    (user_project / "paths.py").write_text(shortest_paths())
    (user_project / "edges").write_text("1 2 0.5\n")
    assert graft("udf", "compile", "paths.py").stdout.endswith(".gar\n")
    job = "udf", "run", "paths.py", "--edges", "edges", "--set", "src=1"
    assert "install graft-client[notebook]" in graft(*job, status=2).stderr

    run(*install, f"graft-client[notebook] @ {address}")
    assert graft(*job).stdout == "id,value\n1,0.0\n2,0.5\n"


@pytest.fixture
def no_server(tmp_path, monkeypatch):
    """Clients start a private server, which is stopped afterwards."""
    monkeypatch.setenv("GRAFT_URL", "private")
    monkeypatch.setenv("GRAFT_CACHE", str(tmp_path / "cache"))
    yield
    PrivateServer().stop()


def check_readme_jobs(graft, clone):
    for job in readme_jobs():
        words = shlex.split(job.text)[1:]
        done = run(graft, *words, cwd=clone)
        check_output(job, done.stdout)


@pytest.mark.full
def test_the_wheels_do_both_jobs_with_no_server(repository, no_server, tmp_path):
    programs = tmp_path / "environment" / "bin"
    run(repository / "deploy/package", tmp_path / "dist")
    run("/usr/bin/python3", "-m", "venv", programs.parent)
    run(programs / "pip", "install", *(tmp_path / "dist").iterdir(), "graft-client[notebook]")
    check_readme_jobs(programs / "graft", repository)


@pytest.mark.full
def test_a_clone_does_both_jobs_with_no_server(repository, no_server):
    check_readme_jobs(repository / "deploy/graft", repository)


def pre_commit(folder, *words, status=0, **variables):
    command = sys.executable, "-m", "pre_commit", *words, "--all-files"
    home = folder.parent / "pre-commit"
    return run(*command, status=status, cwd=folder, PRE_COMMIT_HOME=home, **variables)


def test_the_published_hooks(repository, user_project, served, tmp_path):
    command = write_graft_command(tmp_path / "bin")
    commit_all(user_project)
    path = f"{command.parent}:{os.environ['PATH']}"
    for hook, status in (("graft-check", 1), ("graft-rewrite", 1), ("graft-check", 0)):
        pre_commit(user_project, "try-repo", repository, hook, status=status, PATH=path)
    assert "GELU" in (user_project / "net.py").read_text()


@pytest.mark.full
def test_the_example_hook_installs_graft_from_git(repository, user_project, no_server):
    example = Path(ROOT, "examples/ci/pre-commit-config.yaml").read_text()
    configuration = example.replace("https://git.example.com/graft.git", repository.as_uri())
    (user_project / ".pre-commit-config.yaml").write_text(configuration)
    commit_all(user_project)
    assert "files were modified" in pre_commit(user_project, "run", status=1).stdout
    pre_commit(user_project, "run")
