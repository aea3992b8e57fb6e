"""Limits on size, and on what slow or many clients can hold."""

import contextlib
import select
import socket
from pathlib import Path

import pytest
from harness import SANITIZED, assert_problem, assert_rewritten, model, send
from probes import await_metric, metric, process_status
from sockets import connect, post_head, raw_request, read_reply

from support.daemons import wait_until
from support.server import job_body

MIB = 1 << 20


def peak_mib(server):
    return process_status(server.process.pid, "VmHWM") / 1024


def test_default_limits_refuse_without_a_worker_or_much_memory(start):
    server = start()
    before = peak_mib(server)
    reply = server.request("POST", "/rewrite", bytes(256 * MIB + 1))
    assert_problem(reply, 413, "too-large", "--max-body-size")
    assert peak_mib(server) - before < 16
    reply = server.post("/rewrite", "#" * (16 * MIB + 1), filename="big.py")
    assert_problem(reply, 413, "too-large", "big.py", "--max-file-size")
    reply = server.post("/rewrite", {f"{number}.py": "" for number in range(50_001)})
    assert_problem(reply, 413, "too-large", "--max-files")
    assert metric(server, "jobs_total") == 0
    assert_rewritten(send(server))


def test_json_that_would_swell_in_memory_is_not_parsed(start):
    server = start()
    before = peak_mib(server)
    body = b'{"source": "", "options": {"rules": [' + b"{}," * (2 * MIB) + b"{}]}}"
    assert_problem(server.request("POST", "/rewrite", body), 413, "too-large", "JSON values")
    assert peak_mib(server) - before < 40


def test_commas_in_a_source_are_not_json_values(graftd):
    source = '# "\\' + "," * 200_000 + "\n"
    assert graftd.rewrite(source)["code"] == source


def test_limits_are_inclusive(start):
    server = start("--max-body-size", "200", "--max-file-size", "10", "--max-files", "2")
    body = job_body({"a.py": "#" * 10, "b.py": ""}, {})
    assert server.request("POST", "/rewrite", body.ljust(200)).status == 200
    assert server.request("POST", "/rewrite", body.ljust(201)).status == 413
    assert server.post("/rewrite", "#" * 11).status == 413
    assert server.post("/rewrite", {"a.py": "", "b.py": "", "c.py": ""}).status == 413


def test_a_client_can_read_the_limits(start):
    server = start("--max-files", "7", "--job-timeout", "10m", "--queue-timeout", "500ms")
    limits = {"body_size": 256 * MIB, "file_size": 16 * MIB, "files": 7, "answer_seconds": 600.5}
    assert server.get("/version").json()["limits"] == limits


def test_a_cached_request_meets_a_lowered_limit(start, tmp_path):
    first = start("--db", tmp_path / "cache.db")
    assert_rewritten(send(first))
    first.stop()
    assert send(start("--db", tmp_path / "cache.db", "--max-file-size", "10")).status == 413


def test_an_announced_size_is_refused_before_the_body(graftd):
    reply = raw_request(graftd, post_head(f"Content-Length: {1 << 40}"))
    assert_problem(reply, 413, "too-large", "--max-body-size")


def test_a_chunked_body_is_cut_off_at_the_limit(start):
    server = start("--max-body-size", "100K")
    with connect(server, post_head("Transfer-Encoding: chunked")) as connection:
        connection.sendall((b"10000\r\n" + bytes(0x10000) + b"\r\n") * 100)
        assert_problem(read_reply(connection), 413, "too-large", "--max-body-size")
    await_metric(server, "upload_bytes", 0)


def test_uploads_share_a_budget_and_small_ones_still_pass(start):
    server = start("--upload-memory", "4M")
    with connect(server, post_head(f"Content-Length: {3 * MIB}") + bytes(3 * MIB - 1)):
        await_metric(server, "upload_bytes", 3 * MIB)
        assert_problem(send(server, padding=MIB), 503, "overloaded", "--upload-memory")
        assert_rewritten(send(server))
    await_metric(server, "upload_bytes", 0)
    assert_rewritten(send(server, padding=MIB), padding=MIB)


def test_small_uploads_have_a_share_of_their_own(start):
    server = start("--upload-memory", "400K")
    with connect(server, post_head("Content-Length: 100000") + bytes(99_999)):
        await_metric(server, "upload_bytes", 100_000)
        assert_problem(send(server, padding=10_000), 503, "overloaded", "--upload-memory")
        assert_rewritten(send(server, padding=MIB), padding=MIB)


def test_bodies_that_are_only_announced_turn_no_other_away(start):
    server = start()
    with contextlib.ExitStack() as stack:
        for _ in range(12):
            stack.enter_context(connect(server, post_head(f"Content-Length: {256 * MIB}") + b"{"))
        await_metric(server, "upload_bytes", 24)
        assert_rewritten(send(server))
        assert_rewritten(send(server, padding=MIB), padding=MIB)


def drip_until_answered(connection):
    def answered():
        with contextlib.suppress(OSError):
            connection.send(b"x")
        return select.select([connection], [], [], 0.05)[0]

    wait_until(answered, "the server to give up")


def test_a_dripping_body_has_a_deadline(start):
    server = start("--client-timeout", "1")
    with connect(server, post_head("Content-Length: 1000000")) as connection:
        drip_until_answered(connection)
        assert_problem(read_reply(connection), 408, "too-slow", "--client-timeout")
    await_metric(server, "upload_bytes", 0)


@pytest.mark.parametrize("opening", [b"GET /", b"GET / HTTP/1.1\r\nX-Long: "])
def test_dripping_headers_have_a_deadline(start, opening):
    with connect(start("--client-timeout", "1"), opening) as connection:
        drip_until_answered(connection)
        with contextlib.suppress(ConnectionResetError):
            assert connection.recv(1) == b""


def test_a_reader_that_stalls_has_a_deadline(start):
    server = start("--client-timeout", "3")
    url = server.rewrite("#" * (3 * MIB))["artifacts"][0]["url"]
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect((server.host, server.port))
        connection.sendall(f"GET {url} HTTP/1.1\r\nHost: test\r\n\r\n".encode() * 20)
        connection.recv(1)
        await_metric(server, "connections", 1)
    assert metric(server, "requests_total", route="/artifacts/") < 20


def test_connections_past_the_limit_are_told(start):
    server = start("--max-connections", "2")
    with connect(server), connect(server):
        assert_problem(send(server), 503, "overloaded", "--max-connections")
    wait_until(lambda: send(server).status == 200)


def test_connections_that_are_turned_away_hold_few_threads(start):
    server = start("--max-connections", "1")
    before = process_status(server.process.pid, "Threads")
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(connect(server)) for _ in range(200)]
        assert read_reply(connections[-1]).status == 503
        assert process_status(server.process.pid, "Threads") - before <= 128


def test_500_connections_leave_nothing_behind(start):
    server = start()
    assert_rewritten(send(server))
    descriptors = Path(f"/proc/{server.process.pid}/fd")
    body = job_body(model(), {})
    server.request("POST", "/rewrite", body)
    before = len(list(descriptors.iterdir()))
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(connect(server)) for _ in range(500)]
        for connection in connections:
            connection.sendall(post_head(f"Content-Length: {len(body)}") + body)
        assert all(read_reply(each).json()["code"] == model() for each in connections)
        assert metric(server, "connections") >= 501
        assert SANITIZED or peak_mib(server) < 60
    wait_until(lambda: len(list(descriptors.iterdir())) <= before, "descriptors to close")
