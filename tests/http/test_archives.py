"""Tar archives and gzip."""

import gzip
import io
import json
import subprocess
import tarfile
from urllib.parse import urlencode

import pytest
from harness import HIT, RULES, assert_problem, assert_rewritten, model, send
from probes import await_metric, metric, process_status

from support.loading import write_files
from support.server import job_body

MIB = 1 << 20
TARGET = "/rewrite?" + urlencode({"rules": json.dumps(RULES)})
TAR = {"Content-Type": "application/x-tar"}
GZIP = {"Content-Encoding": "gzip"}
SOURCES = {
    "pkg/__init__.py": "",
    "pkg/net.py": model(1),
    "pkg/größe.py": model(2),
    f"pkg/{'long' * 30}/{'name' * 30}.py": model(3),
}
OTHERS = {"README.md": "# nn.ReLU(\n", "weights.bin": bytes(range(256)), "pkg/._net.py": b"\0\5"}


def tar_of(files, *entries, form=tarfile.PAX_FORMAT):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", format=form) as archive:
        for path, text in files.items():
            content = text.encode() if isinstance(text, str) else text
            archive.addfile(entry(path, size=len(content)), io.BytesIO(content))
        for each in entries:
            archive.addfile(each)
    return stream.getvalue()


def entry(path, **fields):
    info = tarfile.TarInfo(path)
    for name, value in fields.items():
        setattr(info, name, value)
    return info


def shell(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    write_files(folder, SOURCES | OTHERS)
    shell("git init && git add . && git -c user.name=a -c user.email=a@b commit -m Add", folder)
    return folder


@pytest.mark.parametrize(
    ("pack", "headers"),
    [
        ("git archive HEAD", ""),
        ("git archive HEAD", "-H Content-Type:"),
        ("git archive HEAD", "-H Content-Type:application/x-tar -H Transfer-Encoding:chunked"),
        ("git archive HEAD | gzip", "-H Content-Type:application/x-tar -H Content-Encoding:gzip"),
        ("git archive --format=tar.gz HEAD", ""),
        ("git archive --format=tgz HEAD '*.py'", "-H Content-Type:application/gzip"),
        ("tar cz .", ""),
        ("tar c --format=posix pkg", ""),
    ],
)
def test_an_archive_is_answered_as_its_python_files(graftd, repository, pack, headers):
    command = f"{pack} | curl -sS --data-binary @- {headers} '{graftd.url}{TARGET}'"
    reply = json.loads(shell(command, repository))
    assert reply == graftd.rewrite(SOURCES, rules=RULES)
    assert reply["files"].keys() == SOURCES.keys() - {"pkg/__init__.py"}


@pytest.mark.parametrize(("prefix", "depth"), [("", 1), ("--prefix=project-1.0/", 2)])
def test_the_diff_applies_to_the_repository(graftd, repository, prefix, depth):
    curl = f"curl -sS -H Accept:text/x-diff --data-binary @- '{graftd.url}{TARGET}'"
    command = f"git archive {prefix} HEAD | {curl} | git apply -p{depth} --check --numstat"
    assert len(shell(command, repository).splitlines()) == 3


def test_an_archive_of_one_file_is_answered_with_files(graftd):
    reply = graftd.request("POST", TARGET, tar_of({"a.py": model()}, form=tarfile.GNU_FORMAT))
    assert reply.json()["files"] == {"a.py": model().replace("ReLU", "GELU")}


def test_a_file_in_another_encoding_costs_that_file_alone(graftd):
    body = tar_of({"a.py": model(), "b.py": "# café\n".encode("latin-1")})
    reply = graftd.request("POST", TARGET, body).json()
    assert (reply["complete"], list(reply["files"])) == (False, ["a.py"])
    assert [(each["file"], each["code"]) for each in reply["diagnostics"]] == [
        ("b.py", "invalid-utf8")
    ]


def test_a_prefix_may_have_the_name_of_the_package(graftd):
    user = "from pkg.acts import Act\n" + model().replace("nn.ReLU", "Act")
    files = {"__init__.py": "", "acts.py": "from torch.nn import ReLU as Act\n", "net.py": user}
    body = tar_of({f"pkg/pkg/{name}": text for name, text in files.items()})
    reply = graftd.request("POST", TARGET, body).json()
    assert "self.act = nn.GELU()" in reply["files"]["pkg/pkg/net.py"]


def test_any_body_may_be_in_gzip(graftd):
    assert_rewritten(send(graftd))
    body = job_body(model(), {"rules": RULES})
    for packed in (
        gzip.compress(body),
        gzip.compress(body[:9]) + gzip.compress(body[9:]),
        gzip.compress(body) + bytes(100),
    ):
        reply = graftd.request("POST", "/rewrite", packed, GZIP)
        assert_rewritten(reply)
        assert reply.headers["Cache-Status"] == HIT
    raw = {**GZIP, "Content-Type": "text/x-python"}
    assert_rewritten(graftd.request("POST", TARGET, gzip.compress(model().encode()), raw))
    assert graftd.request("POST", TARGET, gzip.compress(b""), raw).json()["code"] == ""


WHOLE = tar_of({"a.py": "#" * 512, "b.py": model()})
PACKED = gzip.compress(WHOLE)


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        pytest.param(WHOLE[:1024], TAR, "cut short", id="cut between files"),
        pytest.param(WHOLE[:1600], TAR, "not a sound tar", id="cut in a file"),
        pytest.param(WHOLE + WHOLE, TAR, "after its end", id="two archives"),
        pytest.param(WHOLE.replace(b"b.py", b"c.py"), TAR, "not a sound tar", id="bad header"),
        pytest.param(b"x = 1\n" * 200, TAR, "not a sound tar", id="no archive"),
        pytest.param(b"", TAR, "tar archive", id="empty"),
        pytest.param(tar_of(OTHERS), {}, "no .py file", id="no Python"),
        pytest.param(b"PK\3\4" + bytes(600), {}, "nor a tar archive", id="zip"),
        pytest.param(WHOLE, GZIP, "not sound gzip", id="no gzip"),
        pytest.param(b"", GZIP, "cut short", id="empty gzip"),
        pytest.param(PACKED[:-5], GZIP, "cut short", id="cut gzip"),
        pytest.param(PACKED[:-8] + b"0000" + PACKED[-4:], GZIP, "data check", id="bad checksum"),
        pytest.param(PACKED + b"more", GZIP, "other bytes", id="more than gzip"),
    ],
)
def test_damage_is_refused(graftd, body, headers, cause):
    assert_problem(graftd.request("POST", TARGET, body, headers), 400, "malformed-request", cause)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (entry("b.py", type=tarfile.SYMTYPE, linkname="a.py"), "is a link"),
        (entry("docs", type=tarfile.SYMTYPE, linkname="../docs"), "is a link"),
        (entry("b.py", type=tarfile.LNKTYPE, linkname="a.py"), "is a link"),
        (entry("b.py", type=tarfile.FIFOTYPE), "neither a file"),
        (entry("pkg/../../b.py"), "leads out"),
        (entry("../notes.txt"), "leads out"),
        (entry("/b.py"), "leads out"),
        (entry("a.py"), "two files"),
    ],
)
def test_links_and_paths_that_lead_out_are_refused(graftd, bad, cause):
    reply = graftd.request("POST", TARGET, tar_of({"a.py": model()}, bad), TAR)
    assert_problem(reply, 400, "bad-path", bad.name, cause)


def test_what_unpacks_past_the_limits_takes_no_memory(start, tmp_path):
    server = start()
    before = process_status(server.process.pid, "VmHWM")
    header = gzip.compress(entry("big.py", size=4096 * MIB).tobuf())
    reply = server.request("POST", TARGET, header + gzip.compress(bytes(16 * MIB)) * 256)
    assert_problem(reply, 413, "too-large", "unpacks past", "--max-body-size")
    sparse = shell("truncate -s 4G big.py && tar c --sparse big.py", tmp_path)
    assert_problem(server.request("POST", TARGET, sparse), 413, "too-large", "--max-file-size")
    assert process_status(server.process.pid, "VmHWM") - before < 32 * 1024
    assert metric(server, "jobs_total") == 0
    await_metric(server, "upload_bytes", 0)


def test_the_limits_count_python_files_as_they_unpack(start, tmp_path):
    server = start("--max-files", "2", "--max-file-size", "30K", "--max-body-size", "50K")
    two = {"a.py": "", "b.py": "", "data.bin": bytes(32 * 1024)}
    assert server.request("POST", TARGET, tar_of(two)).status == 200
    reply = server.request("POST", TARGET, tar_of({**two, "c.py": ""}))
    assert_problem(reply, 413, "too-large", "--max-files")
    sparse = shell("truncate -s 30K a.py b.py && tar c --sparse a.py b.py", tmp_path)
    assert_problem(server.request("POST", TARGET, sparse), 413, "too-large", "--max-body-size")
