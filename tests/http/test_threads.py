"""A job is never in another request's way."""

import contextlib
import os
import signal

import pytest
from harness import HIT, RULES, assert_problem, assert_rewritten, cache_status, model, send
from probes import await_metric, frozen_workers, worker_pids
from sockets import connect, post_head, read_reply

from support.server import job_body


def post(connection, number):
    body = job_body(model(number), {"rules": RULES})
    head = post_head("Content-Type: application/json", f"Content-Length: {len(body)}")
    connection.sendall(head + body)


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize(("idle", "stuck"), [(0, 1), (1, 1), (0, 4), (3, 2), (5, 5)])
def test_hits_pass_stuck_jobs_on_old_and_new_connections(start, threads, idle, stuck):
    server = start("--http-threads", threads, "--job-timeout", "1h", "--queue-timeout", "1h")
    send(server, 0)
    with contextlib.ExitStack() as stack:
        old = [stack.enter_context(connect(server)) for _ in range(idle)]
        waiting = {}
        with frozen_workers(server):
            for number in range(1, stuck + 1):
                waiting[number] = stack.enter_context(connect(server))
                post(waiting[number], number)
                await_metric(server, "workers_busy", 1)
                await_metric(server, "queue_length", number - 1)
            for connection in old:
                post(connection, 0)
                assert read_reply(connection).headers["Cache-Status"] == HIT
            assert [cache_status(server, 0) for _ in range(threads)] == [HIT] * threads
        for number, connection in waiting.items():
            assert_rewritten(read_reply(connection), number)


def test_a_drain_ends_a_job_that_is_stuck(start):
    server = start("--http-threads", "4", "--drain-timeout", "100ms", "--job-timeout", "1h")
    os.kill(*worker_pids(server), signal.SIGSTOP)
    with connect(server) as connection:
        post(connection, 1)
        await_metric(server, "workers_busy", 1)
        assert server.stop() == 0
        assert_problem(read_reply(connection), 503, "not-ready", "stopping")
