"""The programs in examples/udf, each with its answer from NetworkX or plain Python."""

import math
import statistics
from collections import Counter

import networkx as nx
import pandas as pd
import pytest

from support import ROOT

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
    "sssp_pregel": (shortest_paths, [{"src": 13}, {"src": 34}]),
    "sssp_pie": (shortest_paths, [{"src": 13}, {"src": 34}]),
    "bfs": (hops, [{"src": 13}]),
    "pagerank": (pagerank, [{"rounds": 3, "damping": 0.5}, {}]),
    "components": (components, [{}]),
    "label_propagation": (communities, [{}]),
    "degree_scores": (degree_scores, [{}]),
}


def example_bundle(server, name):
    return server.bundle((EXAMPLES / f"{name}.py").read_text(), filename=f"{name}.py")


def check_example(host, server, name, size=SAMPLE_SIZE):
    sample = sample_graph(size)
    graph = host.graph(*frames(sample))
    reference, configs = REFERENCES[name]
    for config in configs:
        expected = reference(sample, **config)
        assert len(set(expected.values())) > 3
        found = host.run(example_bundle(server, name), graph, **config)
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-12)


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
