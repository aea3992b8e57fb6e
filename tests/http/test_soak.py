"""Memory and descriptors stay flat under long, mixed load."""

import itertools
import os
import re
import signal

import pytest
from harness import RULES, SANITIZED, UDF, model
from probes import await_metric, metric, process_status, worker_pids
from sockets import connect, post_head

from support.server import job_body

CONNECTIONS = 500


def request_for(body, route=b"/rewrite"):
    return post_head(f"Content-Length: {len(body)}").replace(b"/rewrite", route) + body


def mixed_requests():
    """Pairs of a request and its status. One in a hundred needs a worker."""
    hits = [request_for(job_body(model(number), {"rules": RULES})) for number in range(40)]
    for number in itertools.count(1000):
        yield from ((hit, 200) for hit in hits * 2)
        yield from [(b"GET /missing HTTP/1.1\r\nHost: test\r\n\r\n", 404)] * 10
        yield from [(request_for(b"{"), 400), (request_for(job_body("", {"x": 1})), 400)] * 4
        yield hits[0], 200
        yield [
            (request_for(job_body(model(number), {"rules": RULES})), 200),
            (request_for(job_body(f"def f{number}(:", {})), 422),
            (request_for(job_body(UDF.replace("7", str(number)), {}), b"/udf/compile"), 200),
        ][number % 3]


def footprint(server):
    """The KiB of the front process and of its workers, and the front's descriptors."""
    await_metric(server, "connections", 1)
    pid = server.process.pid
    workers = sum(process_status(worker, "RssAnon") for worker in worker_pids(server))
    return process_status(pid, "RssAnon"), workers, len(os.listdir(f"/proc/{pid}/fd"))


def read_status(connection):
    """Reads a whole reply, in a tenth of the time that http.client takes."""
    data = b""
    while chunk := connection.recv(65536):
        data += chunk
        head, blank, body = data.partition(b"\r\n\r\n")
        if blank and len(body) == int(re.search(rb"Content-Length: (\d+)", head)[1]):
            return int(head.split()[1])
    return None


def run_load(server, requests, count):
    connections = [connect(server) for _ in range(CONNECTIONS)]
    for _ in range(count // CONNECTIONS):
        batch = list(zip(connections, requests, strict=False))
        for connection, (request, _) in batch:
            connection.sendall(request)
        for connection, (_, status) in batch:
            assert read_status(connection) == status
    for connection in connections:
        connection.close()


@pytest.mark.parametrize("count", [10_000, pytest.param(1_000_000, marks=pytest.mark.full)])
def test_soak(start, count):
    server = start("--workers", "2", "--cache-size", "2M", "--log-level", "warning")
    requests = mixed_requests()
    run_load(server, requests, count // 5)
    front, workers, descriptors = footprint(server)
    run_load(server, requests, count * 4 // 5)
    front_after, workers_after, descriptors_after = footprint(server)
    print(f"front {front} to {front_after} KiB, workers {workers} to {workers_after} KiB,")
    print(f"descriptors {descriptors} to {descriptors_after}")
    # SQLite's readers open as they are needed, each with its file and its log.
    assert descriptors_after <= descriptors + 2 * 8
    if not SANITIZED:  # which keeps freed memory, and reports leaks itself
        assert front_after - front < 8192
        assert workers_after - workers < 4096
        assert metric(server, "worker_restarts_total") == 0


@pytest.mark.parametrize("count", [127, 128, 129, 256])
def test_requests_that_arrive_at_once_are_all_answered(start, count):
    """libmicrohttpd's epoll loop sleeps on the events in hand when they fill its batch of 128."""
    server = start("--http-threads", "1")
    request = b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n"
    connections = [connect(server, request) for _ in range(count)]
    assert [read_status(connection) for connection in connections] == [200] * count
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)
    for connection in connections:
        connection.sendall(request)
    server.process.send_signal(signal.SIGCONT)
    assert [read_status(connection) for connection in connections] == [200] * count
