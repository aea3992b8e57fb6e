"""Programs with records, lists and vertices, against NetworKit, Numba and NetworkX.

Usage: tests/bench/run composites [-- [--without-large] [PROGRAM...]]

Every graph is loaded and every program built beforehand. Ours includes making the result's table.
"""

import argparse
import concurrent.futures
import functools
import multiprocessing
from pathlib import Path

import networkit
import networkx as nx
import numba
import numpy as np
from loading import EDGES, memory, skewed_edges

import graft
from support import ROOT
from support.bench import report, side_by_side, timed
from support.server import Server

ROUNDS = 7
SEEDS = 20
UNDIRECTED = ("clustering", "core_numbers")


class Inputs:
    """A simple graph, since the peers differ on loops and parallel edges. Ids are positions."""

    def __init__(self, edge_count, name):
        frame, self.src = skewed_edges(edge_count)
        self.count, self.directed = edge_count // 5, name not in UNDIRECTED
        low, high = np.sort(frame[["source", "target"]].to_numpy(), axis=1).T
        self.frame = frame[(low != high) & ~frame.assign(k=low * self.count + high).duplicated("k")]
        self.ends = self.frame["source"].to_numpy(), self.frame["target"].to_numpy()
        self.seeds = np.unique(self.ends[0][:SEEDS])
        vertices = {"id": np.arange(self.count)}
        self.graph = graft.Graph(self.frame, vertices=vertices, directed=self.directed)
        self.parameters = {
            "paths_with_predecessor": {"src": self.src},
            "personalised_rank": {"seeds": self.seeds.tolist()},
        }.get(name, {})

    def networkit_graph(self):
        entries = self.frame["weight"].to_numpy(np.float64), self.ends
        return networkit.GraphFromCoo(
            entries, self.count, weighted=self.directed, directed=self.directed
        )


def dijkstra(inputs):
    graph = inputs.networkit_graph()

    def run():
        search = networkit.distance.Dijkstra(graph, inputs.src, storePaths=True).run()
        distances = np.asarray(search.getDistances(asarray=True))
        return np.where(distances < 1e300, distances, np.inf)

    return run


@numba.njit(parallel=True)
def rank_by_hand(starts, senders, degrees, share, damping, tolerance):
    ranks, sent = share.copy(), np.empty_like(share)
    change = 1.0
    while change >= tolerance:
        stranded = 0.0
        for v in numba.prange(len(ranks)):
            sent[v] = ranks[v] / max(degrees[v], 1)
            stranded += 0.0 if degrees[v] else ranks[v]
        change = 0.0
        for v in numba.prange(len(ranks)):
            received = 0.0
            for edge in range(starts[v], starts[v + 1]):
                received += sent[senders[edge]]
            rank = (1 - damping + damping * stranded) * share[v] + damping * received
            change += abs(rank - ranks[v])
            ranks[v] = rank
    return ranks


def numba_rank(inputs):
    sources, targets = inputs.ends
    senders = sources[np.lexsort((sources, targets))].astype(np.uint32)
    starts = np.concatenate([[0], np.cumsum(np.bincount(targets, minlength=inputs.count))])
    degrees = np.bincount(sources, minlength=inputs.count)
    share = np.zeros(inputs.count)
    share[inputs.seeds] = 1 / len(inputs.seeds)
    return lambda: rank_by_hand(starts, senders, degrees, share, 0.85, 1e-10)


def networkit_clustering(inputs):
    graph = inputs.networkit_graph()
    return lambda: networkit.centrality.LocalClusteringCoefficient(graph).run().scores()


def networkx_cores(inputs):
    graph = nx.empty_graph(inputs.count)
    graph.add_edges_from(zip(*(end.tolist() for end in inputs.ends)))
    return lambda: list(nx.core_number(graph).values())


# An example: its peer's name, what loads the peer and gives its run, the column, and the target.
PROGRAMS = {
    "paths_with_predecessor": ("NetworKit", dijkstra, "distance", 0.7),
    "personalised_rank": ("Numba", numba_rank, "value", 1.5),
    "clustering": ("NetworKit", networkit_clustering, "value", 2),
    "core_numbers": ("NetworkX", networkx_cores, "core", 0.2),
}


def compiled(url, name):
    path = ROOT / "examples" / "udf" / f"{name}.py"
    return graft.compile_udf(path, client=graft.Client(url))


def compare(app, name, edge_count):
    """The targets are for the smaller graph."""
    peer_name, load_peer, column, target = PROGRAMS[name]
    inputs, is_large = Inputs(edge_count, name), edge_count > EDGES
    peer, ours = load_peer(inputs), functools.partial(app.run, inputs.graph, **inputs.parameters)
    np.testing.assert_allclose(ours()[column], peer(), rtol=1e-9, atol=1e-12)
    seconds = side_by_side(
        1 if is_large else ROUNDS,
        ours=lambda: timed(ours),
        peer=lambda: timed(peer),
        alone=lambda: timed(lambda: ours(threads=1)),
    )
    title = name + ", ten times" * is_large
    report(
        f"{title}: in times of {peer_name}",
        seconds["ours"] / seconds["peer"],
        at_most=None if is_large else target,
        detail=f"{seconds['ours']:.3f} s against {seconds['peer']:.3f} s",
    )
    least = 1.5 if name == "clustering" and not is_large else None
    report(f"{title}: speed against one thread", seconds["alone"] / seconds["ours"], at_least=least)


def clustering_memory(url):
    """For a process of its own: the peak, above what it holds with the graph loaded."""
    app, inputs = compiled(url, "clustering"), Inputs(EDGES, "clustering")
    app.run({"source": [0], "target": [1]}, directed=False)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of the loading
    before = memory("VmRSS")
    app.run(inputs.graph)
    return memory("VmHWM") - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS), help=", ".join(PROGRAMS))
    parser.add_argument("--without-large", action="store_true", help="skip ten times the graph")
    options = parser.parse_args()
    with Server("--workers", "1") as server:
        for edge_count in [EDGES] if options.without_large else [EDGES, 10 * EDGES]:
            for name in options.programs:
                compare(compiled(server.url, name), name, edge_count)
        if "clustering" in options.programs:
            spawn = multiprocessing.get_context("spawn")
            with concurrent.futures.ProcessPoolExecutor(1, spawn) as pool:
                peak = pool.submit(clustering_memory, server.url).result()
            report("clustering: MB more than the graph", peak / 1e6, at_most=300)


if __name__ == "__main__":
    main()
