"""Requests, and ways to watch and disturb a running graftd from outside."""

import contextlib
import http.client
import os
import signal
import socket
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from support.daemons import wait_until
from support.server import PATIENCE, Reply

SANITIZED = bool(os.environ.get("GRAFT_SANITIZED"))
HIT, MISS = "graft; hit", "graft; fwd=miss"
NO_CACHE = {"Cache-Control": "no-cache"}
RULES = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]

UDF = """\
@pregel(vd_type="int64", md_type="int64")
class Seven:
    @staticmethod
    def Init(v, context):
        v.set_value(7)

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


def model(number=0, padding=0):
    """A source that differs with `number`. Padding makes it large, and no harder to compile."""
    return (
        "from torch import nn\n\n\n"
        f"class Net{number}(nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.act = nn.ReLU()\n\n"
        "    def forward(self, x):\n"
        "        return self.act(x)\n" + f"#{'.' * 98}\n" * (padding // 100)
    )


def slow_files():
    """Within every limit on size, but many seconds of parsing."""
    return {f"slow{number}.py": "a;" * 100_000 for number in range(100)}


def send(server, number=0, padding=0, headers=None):
    return server.post("/rewrite", model(number, padding), rules=RULES, headers=headers)


def assert_rewritten(reply, number=0, padding=0):
    assert reply.status == 200, reply.body
    assert reply.json()["code"] == model(number, padding).replace("ReLU", "GELU")


def cache_status(server, number=0, padding=0):
    reply = send(server, number, padding)
    assert_rewritten(reply, number, padding)
    return reply.headers["Cache-Status"]


def assert_problem(reply, status, code, *words):
    assert reply.status == status, reply.body[:2000]
    assert reply.headers["Content-Type"] == "application/problem+json"
    problem = reply.json()
    assert (problem["status"], problem["code"]) == (status, code), problem
    for word in words:
        assert word in problem["detail"]
    assert ("Retry-After" in reply.headers) == (status in (429, 503))
    return problem


def metric(server, name, **labels):
    """The sum of the samples of graft_NAME that have these labels."""
    families = text_string_to_metric_families(server.get("/metrics").body.decode())
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == f"graft_{name}" and labels.items() <= sample.labels.items()
    )


def await_metric(server, name, value, **labels):
    wait_until(lambda: metric(server, name, **labels) == value, f"{name} to be {value}")


def worker_pids(server):
    pids = []
    for task in Path(f"/proc/{server.process.pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            pids += map(int, (task / "children").read_text().split())
    return pids


def signal_workers(server, number):
    for pid in worker_pids(server):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


@contextlib.contextmanager
def frozen_workers(server):
    """Jobs that are given out meanwhile stay unfinished, at no cost in CPU."""
    signal_workers(server, signal.SIGSTOP)
    try:
        yield
    finally:
        signal_workers(server, signal.SIGCONT)


def process_status(pid, field):
    """The number in a line of /proc/PID/status; sizes are in KiB."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


def connect(server, first_bytes=b""):
    connection = socket.create_connection((server.host, server.port), timeout=PATIENCE)
    connection.sendall(first_bytes)
    return connection


def post_head(*headers):
    return "\r\n".join(["POST /rewrite HTTP/1.1", "Host: test", *headers, "", ""]).encode()


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response.status, response.headers, response.read())


def raw_request(server, data):
    with connect(server, data) as connection:
        return read_reply(connection)
