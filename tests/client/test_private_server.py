"""With no server to talk to, the client starts its own."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import graft
from graft.private.server import PrivateServer
from support import ROOT
from support.daemons import wait_until
from support.server import GRAFTD

JOB = {"source": "x = 1\n", "options": {"framework": "python"}}


@pytest.fixture
def private(tmp_path, monkeypatch):
    """graftd is on PATH, and the default address is a port of ours where nothing listens."""
    (tmp_path / "bin").mkdir()
    shutil.copy(GRAFTD, tmp_path / "bin")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("GRAFT_CACHE", str(tmp_path / ("longer than a socket's address " * 5)))
    monkeypatch.setenv("GRAFT_WORKERS", "1")
    monkeypatch.delenv("GRAFT_URL", raising=False)
    server = PrivateServer()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        use_as_default(monkeypatch, closed.getsockname()[1])
        yield server
    server.stop()


def use_as_default(monkeypatch, port):
    monkeypatch.setattr("graft.connection.DEFAULT_URL", f"http://127.0.0.1:{port}")


def serve(client=None):
    assert (client or graft.Client()).post("/rewrite", JOB)["code"] == JOB["source"]


def await_end(process):
    wait_until(lambda: not Path(f"/proc/{process}").exists(), "the server to stop")


def test_it_is_started_once_and_for_its_user_alone(private, monkeypatch):
    monkeypatch.setenv("http_proxy", graft.connection.DEFAULT_URL)
    monkeypatch.setenv("GRAFT_TOKEN", "secret")
    monkeypatch.setenv("GRAFT_TOKENS", "/no/such/file")
    private.folder.mkdir(mode=0o777, parents=True)
    serve()
    process = private.process_id()
    serve()
    assert private.process_id() == process
    for path in (private.folder, private.socket, private.folder / "cache.db"):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    assert b"secret" not in Path(f"/proc/{process}/environ").read_bytes()
    ports = subprocess.run(["ss", "-Hltnp"], check=True, capture_output=True, text=True).stdout
    assert f"pid={process}," not in ports


def test_clients_that_start_at_once_share_one(private):
    variables = {**os.environ, "GRAFT_URL": "private", "PYTHONPATH": str(ROOT / "client")}
    command = sys.executable, "-m", "graft", "server", "status"
    clients = [subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) for _ in range(4)]
    (answer,) = {client.communicate()[0].decode() for client in clients}
    assert f"private: process {private.process_id()}," in answer


def test_it_goes_when_idle_and_its_cache_stays(private, monkeypatch):
    monkeypatch.setenv("GRAFT_IDLE_TIMEOUT", "1s")
    client = graft.Client()
    reply = client.post("/rewrite", {**JOB, "options": {**JOB["options"], "emit": ["code"]}})
    await_end(private.process_id())
    assert client.artifact(reply, ".py") == b"x = 1\n"


def test_one_that_was_killed_is_started_again(private):
    client = graft.Client()
    serve(client)
    process = private.process_id()
    os.kill(process, signal.SIGKILL)
    await_end(process)
    serve(client)


def test_another_version_replaces_it(private, tmp_path):
    serve()
    old = private.process_id()
    (tmp_path / "bin" / "graftd").unlink()
    shutil.copy(GRAFTD, tmp_path / "bin")
    serve()
    assert private.process_id() != old
    await_end(old)


def test_a_limit_names_its_variable_which_takes_effect(private, monkeypatch):
    monkeypatch.setenv("GRAFT_MAX_FILE_SIZE", "3")
    with pytest.raises(graft.InputError, match=r"\(GRAFT_MAX_FILE_SIZE\)"):
        serve()
    monkeypatch.setenv("GRAFT_MAX_FILE_SIZE", "1MiB")
    serve()


def test_why_it_cannot_start_is_told(private, monkeypatch):
    monkeypatch.setenv("GRAFT_JOB_MEMORY", "plenty")
    with pytest.raises(graft.ServerError, match="GRAFT_JOB_MEMORY takes a size"):
        serve()
    monkeypatch.setenv("GRAFT_CACHE", "/dev/null")
    with pytest.raises(graft.ServerError, match="GRAFT_CACHE can move"):
        serve()


def test_a_server_on_the_default_address_comes_first(private, graftd, monkeypatch):
    use_as_default(monkeypatch, graftd.port)
    serve()
    assert private.process_id() is None
    serve(graft.Client("private"))
    assert private.process_id()


def test_another_program_on_the_default_address_is_sent_no_source(private, monkeypatch):
    methods = []

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            methods.append(self.command)

    with HTTPServer(("127.0.0.1", 0), Handler) as stranger:
        threading.Thread(target=stranger.serve_forever, args=[0.01], daemon=True).start()
        use_as_default(monkeypatch, stranger.server_port)
        serve()
        stranger.shutdown()
    assert methods == ["GET"]


def test_a_given_address_is_never_replaced(private):
    with pytest.raises(graft.ServerError, match="no Graft server answers"):
        serve(graft.Client(graft.connection.DEFAULT_URL))
    assert private.process_id() is None


def test_without_the_program_the_error_says_what_to_install(private, monkeypatch):
    monkeypatch.setenv("PATH", "/no/such/folder")
    for url in (None, "private"):
        with pytest.raises(graft.ServerError, match="graft-server"):
            serve(graft.Client(url))


def test_the_command_stops_it(private, graft_command):
    serve(graft.Client("private"))
    process = private.process_id()
    assert graft_command("server", "stop").stdout == "stopped\n"
    await_end(process)
    assert graft_command("server", "stop").stdout == "no private server is running\n"
