"""Cache hits a second against nginx serving the same bytes from files, and idle memory.

wrk has one thread and 32 connections, and goes round 500 different 4 KB requests. Each server has
two threads or workers, and they take turns. graftd writes its log; nginx writes none.
"""

import contextlib
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.bench import report, side_by_side
from support.daemons import Nginx, wait_until
from support.load import raw_post, run_wrk
from support.server import Server
from support.sized_jobs import rewrite_body

RESULTS, SECONDS, ROUNDS, CONNECTIONS = 500, 2, 5, 32
FLAGS = ("--workers", "2", "--http-threads", "2")


def counter(server, name):
    return int(re.search(rf"^graft_{name} (\d+)", server.get("/metrics").body.decode(), re.M)[1])


def resident_mb(server):
    """Of all three processes, with each one's shared libraries counted in full."""
    pid = server.process.pid
    workers = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    statuses = (Path(f"/proc/{each}/status").read_text() for each in [pid, *workers.split()])
    return sum(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) for status in statuses) * 1024 / 1e6


def fill(server, bodies):
    replies = [server.request("POST", "/rewrite", body) for body in bodies]
    assert all(reply.status == 200 and reply.json()["changed"] for reply in replies)
    wait_until(lambda: counter(server, 'cache_entries{tier="sqlite"}') == len(bodies))
    return [reply.body for reply in replies]


def hits_from(tier, server, requests):
    def seconds_a_hit():
        name = f'cache_hits_total{{tier="{tier}"}}'
        before = counter(server, name)
        load = run_wrk(server.port, requests, SECONDS, CONNECTIONS)
        assert counter(server, name) - before >= load.requests
        return 1 / load.per_second

    return seconds_a_hit


def files_from(nginx, replies):
    for number, reply in enumerate(replies):
        (nginx.folder / f"{number}.json").write_bytes(reply)
    site = f"listen 127.0.0.1:{nginx.port} reuseport; root {nginx.folder};"
    nginx.start(f"access_log off; keepalive_requests 1000000; server {{ {site} }}", workers=2)
    requests = [f"GET /{n}.json HTTP/1.1\r\nHost: bench\r\n\r\n".encode() for n in range(RESULTS)]
    return lambda: 1 / run_wrk(nginx.port, requests, SECONDS, CONNECTIONS).per_second


def report_hits_beside_jobs(server, requests):
    idle = run_wrk(server.port, requests, SECONDS, 1).median_seconds
    job = raw_post(rewrite_body(200_000), "Cache-Control: no-cache")
    with ThreadPoolExecutor() as executor:
        jobs = executor.submit(run_wrk, server.port, [job], SECONDS + 2, 8)
        wait_until(lambda: counter(server, "workers_busy") == 2)
        busy = run_wrk(server.port, requests, SECONDS, 1).median_seconds
        jobs.result()
    detail = f"median {busy * 1e6:.0f} against {idle * 1e6:.0f} us"
    report("a hit's latency, every worker busy / idle", busy / idle, detail=detail)


def main():
    bodies = [rewrite_body(4000, number) for number in range(RESULTS)]
    requests = [raw_post(body) for body in bodies]
    with contextlib.ExitStack() as stack:
        memory = stack.enter_context(Server(*FLAGS))
        report("idle server with two workers, MB resident", resident_mb(memory), at_most=60)
        disk = stack.enter_context(Server(*FLAGS, "--memory-cache-size", "0"))
        replies = fill(memory, bodies)
        assert fill(disk, bodies) == replies
        seconds = side_by_side(
            ROUNDS,
            nginx=files_from(stack.enter_context(Nginx()), replies),
            memory=hits_from("memory", memory, requests),
            sqlite=hits_from("sqlite", disk, requests),
        )
        for tier, target in (("memory", 0.8), ("sqlite", 0.5)):
            ratio = seconds["nginx"] / seconds[tier]
            detail = f"{1 / seconds[tier]:.0f} against {1 / seconds['nginx']:.0f} a second"
            detail += f", {len(replies[0])} bytes each"
            report(f"hits from {tier} / nginx", ratio, at_least=target, detail=detail)
        report_hits_beside_jobs(memory, requests)


if __name__ == "__main__":
    main()
