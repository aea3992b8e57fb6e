"""Flags, start and stop."""

import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from harness import assert_problem, assert_rewritten, send
from probes import await_metric, frozen_workers, metric, worker_pids
from sockets import connect, read_reply

import support.server
from support.daemons import wait_until
from support.server import GRAFTD, PATIENCE


def run(*flags, **variables):
    return subprocess.run(
        [GRAFTD, "--listen", "127.0.0.1:0", "--db", ":memory:", *flags],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        env={**os.environ, **variables},
    )


def test_help_and_version(graftd):
    assert "--max-body-size SIZE" in run("--help").stdout
    assert graftd.get("/version").json()["version"] in run("--version").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--worker-s", "2"], "did you mean --workers"),
        (["--workers"], "needs a value"),
        (["--workers", "0"], "as little as"),
        (["--workers=-1"], "whole number"),
        (["--cache-size", "1 parsec"], "a size such as"),
        (["--rate-burst", "5"], "needs --rate-limit"),
        (["--db="], "needs a value"),
        (["--log-level", "loud"], "info or warning"),
        (["--listen", "8484"], "HOST:PORT"),
        (["--listen", "unix:" + "x" * 108], "1 to 107 bytes"),
        (["--listen", "0.0.0.0:0"], "--allow-anonymous"),
        (["--listen", "[::]:0"], "--allow-anonymous"),
        (["--tokens", "/dev/null"], "no token"),
        (["--shared-cache", "rediss://:s3cret@127.0.0.1"], "TLS"),
    ],
)
def test_bad_flags(flags, cause):
    result = run(*flags)
    assert result.returncode in (1, 2)
    assert cause in result.stderr
    assert "s3cret" not in result.stderr


@pytest.mark.parametrize("line", ["ci s3cret extra", 'c"i s3cret', "s3cret\u00a0", "s3cret\0more"])
def test_a_bad_token_file_is_not_quoted(tmp_path, line):
    (tmp_path / "tokens").write_text(f"good\n{line}\n")
    result = run("--tokens", tmp_path / "tokens")
    assert (result.returncode, "line 2" in result.stderr) == (1, True)
    assert "s3cret" not in result.stderr


@pytest.mark.full
@pytest.mark.parametrize("flag", ["--allow-anonymous", "--tokens={}"])
def test_what_allows_listening_beyond_loopback(start, tmp_path, flag):
    """In a network namespace of its own, which nothing can reach."""
    (tmp_path / "tokens").write_text("s3cret\n")
    apart = ["unshare", "--net", "--map-root-user"]
    server = start("--listen", "0.0.0.0:0", flag.format(tmp_path / "tokens"), wrapper=apart)
    assert server.host == "0.0.0.0"


def test_a_closed_stderr_is_not_taken_by_the_cache(tmp_path):
    command = [GRAFTD, "--listen", "127.0.0.1:0", "--workers", "1", "--db", tmp_path / "cache.db"]
    with subprocess.Popen(["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", *command]) as process:
        try:
            wait_until((tmp_path / "cache.db-wal").exists, "the cache to open")
            assert os.readlink(f"/proc/{process.pid}/fd/2") == "/dev/null"
        finally:
            process.terminate()


def test_a_port_in_use(graftd):
    assert "Address already in use" in run("--listen", f"127.0.0.1:{graftd.port}").stderr


def test_variables_and_flags(start):
    server = start(env={"GRAFT_MAX_FILE_SIZE": "1", "GRAFT_WORKERS": "3"})
    assert (send(server).status, metric(server, "workers")) == (413, 1)
    assert "GRAFT_JOB_TIMEOUT takes a time" in run(GRAFT_JOB_TIMEOUT="soon").stderr


def is_refusing(server):
    with socket.socket() as probe:
        return probe.connect_ex((server.host, server.port)) != 0


def test_sigterm_drains(start, background):
    server = start()
    with connect(server) as kept_alive, frozen_workers(server):
        futures = [background(send, server, number) for number in range(3)]
        await_metric(server, "queue_length", 2)
        server.process.terminate()
        wait_until(lambda: is_refusing(server), "the port to close")
        kept_alive.sendall(b"GET /readyz HTTP/1.1\r\nHost: test\r\n\r\n")
        assert_problem(read_reply(kept_alive), 503, "not-ready", "stopping")
    for number, future in enumerate(futures):
        assert_rewritten(future.result(), number)
        assert future.result().headers["Connection"] == "close"
    assert server.process.wait(PATIENCE) == 0


def test_a_drain_has_a_deadline(start, background):
    server = start("--drain-timeout", "100ms")
    os.kill(*worker_pids(server), signal.SIGSTOP)
    futures = [background(send, server, number) for number in range(2)]
    await_metric(server, "queue_length", 1)
    assert server.stop() == 0
    assert [future.result().status for future in futures] == [503, 503]


def test_a_second_signal_ends_a_drain(start, background):
    server = start("--drain-timeout", "1h", "--job-timeout", "1h")
    os.kill(*worker_pids(server), signal.SIGSTOP)
    future = background(send, server)
    await_metric(server, "workers_busy", 1)
    server.process.send_signal(signal.SIGINT)
    wait_until(lambda: is_refusing(server), "the port to close")
    assert (server.stop(), future.result().status) == (0, 503)


def test_workers_are_the_running_build_after_an_upgrade(start, tmp_path, monkeypatch):
    installed = tmp_path / "graftd"
    shutil.copy(GRAFTD, installed)
    monkeypatch.setattr(support.server, "GRAFTD", installed)
    server = start()
    installed.unlink()
    os.kill(*worker_pids(server), signal.SIGKILL)
    assert_rewritten(send(server))


def test_workers_die_with_the_server(start):
    server = start()
    (pid,) = worker_pids(server)
    os.kill(pid, signal.SIGSTOP)
    server.process.kill()

    def has_ended():
        try:
            return "zombie" in Path(f"/proc/{pid}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True

    wait_until(has_ended, "the worker to die")


def test_a_socket_file_is_taken_over_only_from_a_server_that_has_gone(tmp_path):
    path = tmp_path / "socket"
    path.write_text("precious")
    assert "in use" in run("--listen", f"unix:{path}").stderr
    assert path.read_text() == "precious"
    path.unlink()
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(path))
        other.listen()
        assert "in use" in run("--listen", f"unix:{path}").stderr
    result = run("--listen", f"unix:{path}", "--workers", "1", "--idle-timeout", "1ms")
    assert result.returncode == 0
    assert f"listening on unix:{path}" in result.stderr


def test_a_server_with_a_job_is_not_idle(start, background):
    server = start("--idle-timeout", "1s")
    with frozen_workers(server):
        reply = background(send, server)
        await_metric(server, "workers_busy", 1)
        time.sleep(1.5)
        assert server.get("/readyz").status == 200
    assert_rewritten(reply.result())
    assert server.process.wait(PATIENCE) == 0
