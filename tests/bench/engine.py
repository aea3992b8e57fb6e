"""Query time of our bundles against GraphScope's build of the same source and its built-in C++.

Usage: tests/bench/run engine [-- [--workers N...] [--without-own-build] [PROGRAM...]]

All builds use GraphScope's default flags. The first run makes eight, at a minute or more each;
later runs find them kept.
"""

import argparse
import functools
import io
import multiprocessing
import queue
import re
import statistics
from pathlib import Path

import graphscope
import numpy as np
import pandas as pd

from graft import engine
from support.bench import report, timed
from support.cluster import Cluster, own_bundle, values
from support.server import Server
from support.udf_hosts import EmbeddedHost

VERTICES, EDGES = 300_000, 3_000_000
FIXTURES = Path(__file__).parent / "fixtures"
ROUNDS = 7
# Our two hosts run the same code, and can differ by less than the noise of seven runs.
TURNS_OF_OUR_HOSTS = 5

# name: least speed-up over GraphScope's build, most runs of the built-in, and the built-in.
PROGRAMS = {
    "sssp": (5, 1.5, lambda graph, src: graphscope.sssp(graph, src=src, weight="weight")),
    "pagerank": (50, 2, lambda graph, src: graphscope.pagerank(graph, max_round=10)),
    "components": (5, None, lambda graph, src: graphscope.wcc(graph)),
    "labels": (2, None, lambda graph, src: graphscope.lpa(graph, max_round=10)),
}


def skewed_edges():
    """Both ends of an edge favour the same few vertices, whose ids are scattered."""
    random = np.random.default_rng(1)
    ids = random.permutation(VERTICES)
    sources, targets = ids[(VERTICES * random.random((2, EDGES)) ** 2).astype(np.int64)]
    weights = random.integers(1, 101, EDGES)
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights})


@functools.cache
def embedded_graph():
    """From the tables that GraphScope gets, since the order of the vertices affects the speed."""
    return EmbeddedHost(1).graph(skewed_edges())


def embedded_values(bundle, src):
    return engine.build(bundle).run(embedded_graph(), {"src": src}).to_dict()


def embedded_seconds(bundle, src):
    program, graph = engine.build(bundle), embedded_graph()
    return timed(lambda: program.run(graph, {"src": src}))


class QueryClock(io.TextIOBase):
    """Reads the engine's own query time, which each worker logs."""

    def __init__(self, workers):
        super().__init__()
        self.workers = workers
        self._times = queue.Queue()

    def write(self, text):
        for seconds in re.findall(r"Query time: (\S+) seconds", text):
            self._times.put(float(seconds))

    def seconds(self, query):
        query()
        return max(self._times.get(timeout=60) for _ in range(self.workers))


def medians(measures):
    """The measures take turns, so that load hits all alike."""
    samples = {name: [] for name in measures}
    turns = list(measures)
    if "embedded" in measures:
        turns += ["ours", "embedded"] * (TURNS_OF_OUR_HOSTS - 1)
    for name in turns * ROUNDS:
        samples[name].append(measures[name]())
    return {name: statistics.median(times) for name, times in samples.items()}


def require_same(name, expected, found):
    ids = sorted(expected)
    assert sorted(found) == ids, name
    np.testing.assert_allclose([found[i] for i in ids], [expected[i] for i in ids], 1e-9, 0, name)


class Bench:
    def __init__(self, cluster, clock, embedded, edges):
        self.cluster, self.clock, self.embedded, self.edges = cluster, clock, embedded, edges
        self.graph = cluster.graph(edges)
        self.src = int(edges["source"][0])

    def measure(self, name, bundles):
        """Median seconds by contender. Those that run our source must agree on the result."""
        # The built-in for components refuses a directed graph.
        plain = (
            self.graph if name != "components" else self.cluster.graph(self.edges, directed=False)
        )
        contexts = {}

        def query(contender):
            contexts[contender] = self.cluster.query(bundles[contender], self.graph, src=self.src)

        measures = {c: lambda c=c: self.clock.seconds(lambda: query(c)) for c in bundles}
        measures["built-in"] = lambda: self.clock.seconds(
            lambda: PROGRAMS[name][2](plain, self.src)
        )
        embedded_query = (bundles["ours"], self.src)
        expected = self.embedded.apply(embedded_values, embedded_query)
        if self.clock.workers == 1:
            measures["embedded"] = lambda: self.embedded.apply(embedded_seconds, embedded_query)
        times = medians(measures)
        for contender, context in contexts.items():
            require_same(f"{name}, {contender}", expected, values(context))
        return times


def report_ratios(name, workers, times):
    faster, slower, _ = PROGRAMS[name] if workers == 1 else (None, None, None)
    title = f"{name}, {workers} worker{'s' * (workers > 1)}"

    def line(what, a, b, **target):
        detail = f"{a} {times[a]:.3f} s, {b} {times[b]:.3f} s"
        report(f"{title}: {what}", times[a] / times[b], detail=detail, **target)

    if "own" in times:
        line("speed against GraphScope's build", "own", "ours", at_least=faster)
    line("time in runs of the built-in", "ours", "built-in", at_most=slower)
    if "embedded" in times:
        line("embedded time against ours", "embedded", "ours", at_most=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS), help=", ".join(PROGRAMS))
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--without-own-build", action="store_true", help="skip the slowest part")
    options = parser.parse_args()

    sources = {name: FIXTURES / f"engine_{name}.py" for name in options.programs}
    with Server() as server:
        bundles = {name: {"ours": server.bundle(p.read_text())} for name, p in sources.items()}
    for name, path in () if options.without_own_build else sources.items():
        bundles[name]["own"] = own_bundle(path)
    edges = skewed_edges()
    # The embedded engine gets a process, as a worker does. In this one GraphScope's client grows
    # with each query, into the pages that the engine has freed, and the engine pays for new ones.
    with multiprocessing.get_context("spawn").Pool(1) as embedded:
        for workers in options.workers:
            clock = QueryClock(workers)
            with Cluster(workers, quick=False, log=clock) as cluster:
                bench = Bench(cluster, clock, embedded, edges)
                for name in options.programs:
                    report_ratios(name, workers, bench.measure(name, bundles[name]))


if __name__ == "__main__":
    main()
