"""The programs in examples/udf, each with its answer from NetworkX or plain Python."""

import math
import statistics
from collections import Counter

import networkx as nx
import pandas as pd
import pytest

from support import ROOT
from support import udf_references as references

EXAMPLES = ROOT / "examples" / "udf"
SAMPLE_SIZE = 150


def sample_graph(size=SAMPLE_SIZE):
    """Several components, isolated vertices and dead ends; ids that are not positions."""
    graph = nx.gnm_random_graph(size, size * 26 // 15, seed=5, directed=True)
    for number, (source, target) in enumerate(graph.edges):
        graph[source][target]["weight"] = number * 7 % 23 + 1
    return nx.relabel_nodes(graph, lambda v: v * 7 + 6)


def frames(graph):
    return nx.to_pandas_edgelist(graph), pd.DataFrame({"id": list(graph)})


def shortest_paths(graph, src):
    lengths = nx.single_source_dijkstra_path_length(graph, src)
    return {v: lengths.get(v, math.inf) for v in graph}


def hops(graph, src):
    lengths = nx.single_source_shortest_path_length(graph, src)
    return {v: lengths.get(v, -1) for v in graph}


def pagerank(graph, rounds=10, damping=0.85):
    n = len(graph)
    ranks = dict.fromkeys(graph, 1 / n)
    for _ in range(rounds):
        dangling = sum(ranks[v] for v in graph if not graph.succ[v]) / n
        received = {v: sum(ranks[u] / len(graph.succ[u]) for u in graph.pred[v]) for v in graph}
        ranks = {v: (1 - damping) / n + damping * (received[v] + dangling) for v in graph}
    return ranks


def components(graph):
    return {v: min(members) for members in nx.weakly_connected_components(graph) for v in members}


def communities(graph, rounds=10):
    labels = {v: v for v in graph}
    for _ in range(rounds):
        counts = {v: Counter(labels[u] for u in graph.pred[v]) for v in graph}
        labels = {
            v: min(counts[v], key=lambda label: (-counts[v][label], label), default=labels[v])
            for v in graph
        }
    return labels


def degree_scores(graph):
    degrees = dict(graph.out_degree)
    mean, deviation = statistics.fmean(degrees.values()), statistics.pstdev(degrees.values())
    return {v: (degree - mean) / deviation for v, degree in degrees.items()}


# name: its reference, and the config of each query in turn.
REFERENCES = {
    "sssp_pregel": (shortest_paths, [{"src": 20}, {"src": 34}]),
    "sssp_pie": (shortest_paths, [{"src": 20}, {"src": 34}]),
    "bfs": (hops, [{"src": 20}]),
    "pagerank": (pagerank, [{"rounds": 3, "damping": 0.5}, {}]),
    "components": (components, [{}]),
    "label_propagation": (communities, [{}]),
    "degree_scores": (degree_scores, [{}]),
    "paths_with_predecessor": (references.paths_with_predecessor, [{"src": 20}, {"src": 34}]),
    "personalised_rank": (references.personalised_rank, [{"seeds": [13, 34], "damping": 0.6}]),
    "clustering": (nx.clustering, [{}]),
    "core_numbers": (references.core_numbers, [{}]),
    "matching": (references.matching, [{}]),
    "min_hash": (references.min_hash, [{}, {"width": 3}]),
    "strong_components": (references.strong_components, [{}]),
    "betweenness": (references.betweenness, [{"sources": list(range(6, 200, 7))}]),
    "spanning_forest": (references.spanning_forest, [{}]),
    "louvain_moves": (references.louvain_moves, [{}]),
    "hits": (references.hits, [{"rounds": 8}]),
    "random_walks": (references.random_walks, [{}, {"length": 4, "seed": 5}]),
    "colouring": (references.colouring, [{}]),
    "suggestions": (references.suggestions, [{}]),
    "nearest_site_pie": (references.nearest_site, [{"sites": [13, 34, 41, 76]}]),
}
# Each takes seconds to build. These differ most in the parts of the runtime that they use.
QUICK = REFERENCES.keys() - {
    "betweenness",
    "colouring",
    "hits",
    "matching",
    "strong_components",
    "suggestions",
}
UNDIRECTED = {
    "clustering",
    "core_numbers",
    "matching",
    "spanning_forest",
    "louvain_moves",
    "colouring",
    "suggestions",
}
# A superstep is shared among threads only if over 512 vertices are active.
SIZE_FOR_THREADS = 2000


def undirected_sample(size):
    """With triangles, hubs, and a core that is deeper than the rest."""
    graph = sample_graph(size).to_undirected()
    clustered = nx.powerlaw_cluster_graph(size // 3, 5, 0.5, seed=5)
    for number, (u, v) in enumerate(clustered.edges):
        graph.add_edge(u * 21 + 6, v * 21 + 6, weight=number % 11 + 1)
    return graph


def approximately(value, tolerance):
    """Only floats may differ, at any depth."""
    if isinstance(value, dict):
        return {key: approximately(item, tolerance) for key, item in value.items()}
    return pytest.approx(value, rel=1e-9, abs=tolerance) if isinstance(value, float) else value


def example_bundle(server, name):
    return server.bundle((EXAMPLES / f"{name}.py").read_text(), filename=f"{name}.py")


def check_example(host, server, name, size=SAMPLE_SIZE, threads=(None,)):
    is_directed = name not in UNDIRECTED
    sample = sample_graph(size) if is_directed else undirected_sample(size)
    graph = host.graph(*frames(sample), directed=is_directed)
    reference, configs = REFERENCES[name]
    bundle = example_bundle(server, name)
    for config in configs:
        expected = reference(sample, **config)
        assert len(set(map(repr, expected.values()))) > 3
        for count in threads:
            found = host.run(bundle, graph, **config, **({"threads": count} if count else {}))
            # That one stops when all ranks together change by less than this.
            assert found == approximately(expected, 1e-9 if name == "personalised_rank" else 1e-12)


# The example, the file of published results, and whether the graph is directed.
PUBLISHED = [
    ("sssp_pregel", "SSSP-directed", True),
    ("sssp_pregel", "SSSP", False),
    ("sssp_pie", "SSSP-directed", True),
    ("sssp_pie", "SSSP", False),
    ("pagerank", "PR", False),
    ("components", "WCC", True),
    ("label_propagation", "CDLP", False),
]


def check_published(host, server, data, name, results, directed):
    if data is None:
        pytest.skip("needs the p2p-31 data set: pass --data DIR")
    folder = data / "p2p-31" if (data / "p2p-31").is_dir() else data

    def table(suffix, *columns):
        (path,) = (p for p in folder.iterdir() if p.name.removesuffix(".gz") == f"p2p-31{suffix}")
        return pd.read_csv(path, sep=" ", names=columns, float_precision="round_trip")

    edges, vertices = table(".e", "source", "target", "weight"), table(".v", "id", "value")
    graph = host.graph(edges, vertices, directed=directed)
    bundle = example_bundle(server, name)
    if name.startswith("sssp"):
        earlier = host.run(bundle, graph, src=1)
        assert earlier[1] == 0
    found = host.run(bundle, graph, src=6)
    published = table(f"-{results}", "id", "value").set_index("id")["value"].astype(float)
    if results == "WCC":  # any numbers may name the components
        published = published.index.to_series().groupby(published).transform("min")
    assert found == pytest.approx(published.to_dict(), rel=1e-9, abs=0)
