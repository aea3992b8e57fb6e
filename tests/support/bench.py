"""Timing and reporting for the benchmarks."""

import statistics
import subprocess
import time

from support.server import GRAFTD

NO_CACHE = {"Cache-Control": "no-cache"}


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def side_by_side(rounds, **measures):
    """Each measure returns seconds. They take turns, so that load hits all alike: their medians."""
    samples = {name: [] for name in measures}
    for _ in range(rounds + 1):
        for name, measure in measures.items():
            samples[name].append(measure())
    return {name: statistics.median(values[1:]) for name, values in samples.items()}


def cold_request(server, route, body, headers=None):
    """Seconds for a request that bypasses the cache."""
    started = time.perf_counter()
    reply = server.request("POST", route, body, {**NO_CACHE, **(headers or {})})
    seconds = time.perf_counter() - started
    assert reply.status == 200, reply.body[:2000]
    assert "hit" not in reply.headers["Cache-Status"]
    return seconds


def bare_parse(paths, repeats=5):
    """Seconds that graftd's own CPython library takes to parse these files, and nothing more."""
    command = [GRAFTD.parent / "tests" / "bare-parse", str(repeats), *paths]
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def report(what, value, *, at_least=None, at_most=None, detail=""):
    verdict = ""
    if at_least is not None:
        verdict = f"target at least {at_least}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target at most {at_most}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{what:<58} {value:>8.2f}  {verdict:<30} {detail}".rstrip(), flush=True)
