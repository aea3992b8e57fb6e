"""Flags, start and stop."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness import (
    assert_problem,
    assert_rewritten,
    await_metric,
    connect,
    frozen_workers,
    metric,
    read_reply,
    send,
    worker_pids,
)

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
        (["--log-level", "loud"], "info or warning"),
        (["--listen", "8484"], "HOST:PORT"),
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


def test_a_bad_token_file_is_not_quoted(tmp_path):
    (tmp_path / "tokens").write_text("good\nci s3cret extra\n")
    result = run("--tokens", tmp_path / "tokens")
    assert (result.returncode, "line 2" in result.stderr) == (1, True)
    assert "s3cret" not in result.stderr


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
