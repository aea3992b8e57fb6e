"""The files in deploy/, as far as they can be checked with no container engine or init system."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml
from harness import assert_rewritten, send
from probes import worker_pids

import support.server
from support import ROOT
from support.server import GRAFTD

DEPLOY = ROOT / "deploy"
OPERATIONS = ROOT / "docs" / "operations.md"


def output_of(*command, **more):
    result = subprocess.run(command, capture_output=True, text=True, **more)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout + result.stderr


def flags():
    return set(re.findall(r"^  --([a-z-]+) ", output_of(GRAFTD, "--help"), re.MULTILINE))


def test_the_unit_is_valid_and_hardened(tmp_path):
    unit = tmp_path / "graftd.service"
    text = (DEPLOY / unit.name).read_text()
    unit.write_text(text.replace("/usr/local/bin/graftd", str(GRAFTD)))
    assert unit.name not in output_of("systemd-analyze", "verify", unit)
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)


def test_every_variable_that_is_set_is_a_flag():
    texts = [
        (DEPLOY / name).read_text() for name in ("graftd.service", "Dockerfile", "compose.yaml")
    ]
    variables = set(re.findall(r"GRAFT_([A-Z_]+)", "".join(texts)))
    assert variables
    assert {name.lower().replace("_", "-") for name in variables} <= flags()


def test_the_manual_has_every_flag_and_metric(graftd):
    manual = OPERATIONS.read_text()
    assert set(re.findall(r"^\| `--([a-z-]+)", manual, re.MULTILINE)) == flags()
    metrics = re.findall(r"# TYPE (\w+)", graftd.get("/metrics").body.decode())
    assert set(re.findall(r"`(graft_\w+)", manual)) == set(metrics)


def test_compose_names_only_what_it_defines():
    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
    for service in compose["services"].values():
        assert set(service.get("depends_on", [])) <= set(compose["services"])
        assert set(service["networks"]) <= set(compose["networks"])
    upstreams = re.findall(
        r"server (\S+):8484 max_fails=0;", compose["configs"]["replicas"]["content"]
    )
    assert upstreams == [name for name, each in compose["services"].items() if "build" in each]


def test_the_image_has_a_library_for_each_that_the_build_needs():
    packages = (DEPLOY / "packages.txt").read_text().split()
    runtime = (DEPLOY / "Dockerfile").read_text().rpartition("FROM")[2]
    libraries = [name.removesuffix("-dev") for name in packages if re.fullmatch("lib.*-dev", name)]
    assert [name for name in libraries if name not in runtime] == ["libc6"]


@pytest.mark.full
def test_the_archive_builds_installs_and_serves(start, tmp_path, monkeypatch):
    """The archive holds what is committed."""
    output_of("meson", "setup", tmp_path / "staging", ROOT)
    output_of("meson", "dist", "-C", tmp_path / "staging", "--no-tests", "--allow-dirty")
    (archive,) = (tmp_path / "staging" / "meson-dist").glob("*.tar.xz")
    source = tmp_path / "source"
    source.mkdir()
    output_of("tar", "-xf", archive, "--strip-components=1", cwd=source)
    output_of("meson", "setup", "build", "--prefix", tmp_path / "prefix", cwd=source)
    output_of("meson", "install", "-C", "build", cwd=source)
    output_of("rm", "-r", source)
    monkeypatch.setattr(support.server, "GRAFTD", tmp_path / "prefix" / "bin" / "graftd")
    server = start()
    assert Path(f"/proc/{worker_pids(server)[0]}/exe").resolve().is_relative_to(tmp_path)
    assert_rewritten(send(server))


@pytest.mark.parametrize(
    ("system", "version", "status"),
    [("debian", "11", 2), ("debian", "12", 0), ("debian", "", 0)]
    + [("ubuntu", "22.04", 2), ("ubuntu", "24.04", 0), ("ubuntu", "26.04", 0)],
)
def test_the_scripts_stop_at_once_on_a_release_that_is_too_old(tmp_path, system, version, status):
    release = tmp_path / "os-release"
    release.write_text(f'PRETTY_NAME="An old one"\nID={system}\nVERSION_ID="{version}"\n')
    script = f"source {DEPLOY}/packages.sh; require_release 12 24.04 {release}"
    done = subprocess.run(["bash", "-euc", script], capture_output=True, text=True)
    assert done.returncode == status
    assert ("Ubuntu 24.04, or later; this is An old one" in done.stderr) == bool(status)
