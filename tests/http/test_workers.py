"""The pool: faults cost one request, and no client can take all of it."""

import os
import resource
import signal
from pathlib import Path

from harness import HIT, MISS, assert_problem, assert_rewritten, cache_status, send, slow_files
from probes import await_metric, frozen_workers, metric, process_status, signal_workers, worker_pids
from sockets import connect, read_reply

from support.daemons import wait_until

LARGE = 300_000


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def test_workers_are_confined_and_hold_no_secret(start):
    server = start(env={"GRAFT_DB": "s3cret", "PASSWORD": "s3cret"})
    (pid,) = worker_pids(server)
    assert process_status(pid, "NoNewPrivs") == 1
    assert process_status(pid, "Seccomp_filters") > process_status(os.getpid(), "Seccomp_filters")
    assert b"s3cret" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert sorted(os.listdir(f"/proc/{pid}/fd")) == ["0", "1", "2", "3", "4"]
    assert resource.prlimit(pid, resource.RLIMIT_CORE) == (0, 0)
    assert os.getpgid(pid) == pid  # or Ctrl-C would end its job


def test_a_server_with_no_worker_is_not_ready_until_it_has_one(start):
    server = start()
    with connect(server) as connection:

        def readiness():
            connection.sendall(b"GET /readyz HTTP/1.1\r\nHost: test\r\n\r\n")
            return read_reply(connection)

        assert readiness().status == 200
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (4, limits[1]))
        signal_workers(server, signal.SIGKILL)
        wait_until(lambda: "cannot start a worker" in server.log)
        assert_problem(readiness(), 503, "not-ready", "no worker")
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limits)
    assert_rewritten(send(server))


def test_source_is_never_run(graftd, tmp_path):
    graftd.rewrite(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    assert not (tmp_path / "ran").exists()


def test_a_crash_costs_one_request_and_is_not_cached(start, background):
    server = start()
    for crashes in (1, 2):
        (pid,) = worker_pids(server)
        idle = cpu_seconds(pid)
        doomed = background(server.post, "/rewrite", slow_files())
        wait_until(lambda pid=pid, idle=idle: cpu_seconds(pid) > idle + 0.1, "the job to start")
        waiting = background(send, server, crashes)
        await_metric(server, "queue_length", 1)
        os.kill(pid, signal.SIGKILL)
        assert_problem(doomed.result(), 503, "worker-died", "SIGKILL")
        assert_rewritten(waiting.result(), crashes)
        assert metric(server, "worker_restarts_total", reason="crash") == crashes


def test_a_workers_end_is_read_even_if_sigchld_came_ignored(start):
    server = start(wrapper=["env", "--ignore-signal=CHLD"])
    signal_workers(server, signal.SIGKILL)
    await_metric(server, "worker_restarts_total", 1)
    server.stop()
    assert "killed by SIGKILL" in server.log


def test_an_idle_worker_that_dies_costs_nothing(start):
    server = start("--workers", "2")
    for number in range(3):
        signal_workers(server, signal.SIGKILL)
        assert_rewritten(send(server, number), number)
    await_metric(server, "workers", 2)


def test_a_job_has_a_deadline_which_is_not_cached(start):
    server = start("--job-timeout", "1s")
    reply = server.post("/rewrite", slow_files())
    assert_problem(reply, 422, "time-limit", "--job-timeout")
    await_metric(server, "worker_restarts_total", 1, reason="timeout")
    await_metric(server, "workers", 1)
    with frozen_workers(server):
        assert_problem(send(server), 422, "time-limit")
    assert cache_status(server) == MISS


def test_a_job_has_a_memory_limit_which_is_not_cached(start):
    server = start("--job-memory", "32M", env={"ASAN_OPTIONS": "allocator_may_return_null=1"})
    for _ in range(2):
        reply = server.post("/rewrite", "a\n" * 1_000_000)
        assert_problem(reply, 422, "memory-limit", "32 MiB", "--job-memory")
    assert_rewritten(send(server))
    assert metric(server, "worker_restarts_total", reason="memory") == 2


def test_a_worker_that_has_grown_is_replaced_at_no_cost(start):
    server = start("--job-memory", "48M")
    number = 0
    while not metric(server, "worker_restarts_total", reason="retired"):
        number += 1
        assert number < 20
        assert server.post("/rewrite", "a\n" * 2000 * number).status == 200
    assert_rewritten(send(server))


def test_identical_requests_in_flight_compile_once(start, background):
    server = start("--workers", "2")
    with frozen_workers(server):
        futures = [background(send, server) for _ in range(12)]
        await_metric(server, "connections", 13)
        await_metric(server, "workers_busy", 1)
    replies = [future.result() for future in futures]
    assert_rewritten(replies[0])
    assert len({reply.body for reply in replies}) == 1
    assert [reply.headers["Cache-Status"] for reply in replies].count(MISS) == 1
    assert metric(server, "jobs_total") == 1


def test_the_queue_is_bounded_and_hits_pass_it(start, background):
    server = start("--queue-size", "2")
    send(server, 0)
    with frozen_workers(server):
        futures = {number: background(send, server, number) for number in (1, 2, 3)}
        await_metric(server, "queue_length", 2)
        assert_problem(send(server, 4), 503, "overloaded", "--queue-size")
        assert cache_status(server, 0) == HIT
    for number, future in futures.items():
        assert_rewritten(future.result(), number)


def test_a_wait_in_the_queue_is_bounded(start, background):
    server = start("--queue-timeout", "200ms")
    with frozen_workers(server):
        running = background(send, server, 1)
        await_metric(server, "workers_busy", 1)
        assert_problem(send(server, 2), 503, "overloaded", "--queue-timeout")
    assert_rewritten(running.result(), 1)


def test_large_jobs_leave_a_worker_and_half_the_queue(start, background):
    server = start("--workers", "2", "--queue-size", "4")
    with frozen_workers(server):
        large = [background(send, server, number, LARGE) for number in range(3)]
        await_metric(server, "queue_length", 2)
        assert metric(server, "workers_busy") == 1
        assert_problem(send(server, 3, LARGE), 503, "overloaded", "--queue-size")
        small = background(send, server)
        await_metric(server, "workers_busy", 2)
    assert all(future.result().status == 200 for future in [*large, small])


def test_a_small_job_passes_a_large_one_in_the_queue(start, background):
    server = start()
    with frozen_workers(server):
        background(send, server, 1)
        await_metric(server, "workers_busy", 1)
        large = background(server.post, "/rewrite", slow_files())
        await_metric(server, "queue_length", 1)
        small = background(send, server, 2)
        await_metric(server, "queue_length", 2)
    assert_rewritten(small.result(), 2)
    assert not large.done()
    server.process.kill()
