"""Ways to watch and disturb a running graftd from outside."""

import contextlib
import os
import signal
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from support.daemons import wait_until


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
