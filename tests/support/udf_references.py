"""What NetworkX or plain Python makes of the examples whose values are no plain numbers."""

import math
import random
from collections import Counter

import networkx as nx

MASK = 2**64 - 1


def paths_with_predecessor(graph, src):
    before, distances = nx.dijkstra_predecessor_and_distance(graph, src)
    return {
        v: {"distance": distances.get(v, math.inf), "before": min(before.get(v, ()), default=None)}
        for v in graph
    }


def personalised_rank(graph, seeds, damping=0.85):
    """As networkx.pagerank with no weights, which needs SciPy."""
    shares = {v: (v in seeds) / len(seeds) for v in graph}
    ranks = shares
    for _ in range(200):
        stranded = sum(ranks[v] for v in graph if not graph.succ[v])
        ranks = {
            v: (1 - damping + damping * stranded) * shares[v]
            + damping * sum(ranks[u] / len(graph.succ[u]) for u in graph.pred[v])
            for v in graph
        }
    return ranks


def core_numbers(graph):
    return {v: {"core": core} for v, core in nx.core_number(graph).items()}


def matching(graph):
    """Two that ask each other have the least edge at both ends, which a greedy matching takes."""
    partners = {}
    for u, v in sorted(map(sorted, graph.edges)):
        if u not in partners and v not in partners:
            partners[u], partners[v] = v, u
    assert nx.is_maximal_matching(graph, {(u, v) for u, v in partners.items() if u < v})
    return {v: {"partner": partners.get(v)} for v in graph}


def min_hash(graph, width=8):
    def sketch(v, k):
        x = (k * 0xD1342543DE82EF95 + 1) & MASK
        return ((x ^ x >> 29) * v + k) % (2**61 - 1)

    near = {v: nx.single_source_shortest_path_length(graph.reverse(False), v, 2) for v in graph}
    return {v: [min(sketch(u, k) for u in near[v]) for k in range(width)] for v in graph}


def strong_components(graph):
    found = nx.strongly_connected_components(graph)
    return {v: {"component": min(members)} for members in found for v in members}


def betweenness(graph, sources):
    scores = nx.betweenness_centrality_subset(graph, sources, list(graph))
    return {v: {"betweenness": score} for v, score in scores.items()}


def spanning_forest(graph):
    ranked = nx.create_empty_copy(graph)
    edges = sorted((weight, *sorted(ends)) for *ends, weight in graph.edges(data="weight"))
    ranked.add_weighted_edges_from((u, v, rank) for rank, (_, u, v) in enumerate(edges))
    forest = nx.minimum_spanning_tree(ranked)
    return {
        v: {"tree": min(members), "links": set(forest[v])}
        for members in nx.connected_components(forest)
        for v in members
    }


def louvain_moves(graph, rounds=6):
    def modularity(homes):
        return nx.community.modularity(graph, nx.utils.groups(homes).values(), weight=None)

    homes = alone = {v: v for v in graph}
    for number in range(1, rounds + 1):
        totals = Counter()
        for v in graph:
            totals[homes[v]] += graph.degree[v]
        homes = {
            v: _best_home(graph, v, homes, totals) if (v + number) % 2 == 0 else homes[v]
            for v in graph
        }
    assert modularity(homes) > modularity(alone) + 0.15
    return homes


def _best_home(graph, v, homes, totals):
    links, degree = Counter(homes[u] for u in graph[v]), graph.degree[v]
    edge_ends = sum(totals.values())

    def gain(home):
        others = totals[home] - degree * (home == homes[v])
        return links[home] * edge_ends - others * degree

    return max([homes[v], *sorted(links)], key=gain)


def hits(graph, rounds=20):
    def scaled(scores):
        total = sum(scores.values())
        return {v: score / total for v, score in scores.items()}

    hubs = dict.fromkeys(graph, 1.0)
    for _ in range(rounds):
        authorities = scaled({v: sum(hubs[u] for u in graph.pred[v]) for v in graph})
        hubs = scaled({v: sum(authorities[u] for u in graph.succ[v]) for v in graph})
    return {v: {"hub": hubs[v], "authority": authorities[v]} for v in graph}


class VertexStream(random.Random):
    """What Compute draws from, on a vertex of the label `v` with an integer id."""

    def __init__(self, seed, vertex, superstep):
        self.state = self.fnv(str(seed))
        for part in self.fnv("v"), vertex & MASK, 3 * superstep + 1:
            self.state ^= part
            self.state = self.next()

    @staticmethod
    def fnv(text):
        digest = 0xCBF29CE484222325
        for byte in text.encode():
            digest = (digest ^ byte) * 0x100000001B3 & MASK
        return digest

    def next(self):
        z = self.state = self.state + 0x9E3779B97F4A7C15 & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        return z ^ z >> 31

    def __new__(cls, *_):
        return super().__new__(cls)

    def getrandbits(self, count):
        return self.next() >> 64 - count


def random_walks(graph, length=8, seed=0):
    walks = {v: [v] for v in sorted(graph)}
    for step in range(length - 1):
        streams = {v: VertexStream(seed, v, step) for v in graph}
        for walk in walks.values():
            if choices := sorted(graph.succ[walk[-1]]):
                walk.append(streams[walk[-1]].choice(choices))
    return walks


def colouring(graph):
    colours = nx.greedy_color(graph, lambda graph, _: sorted(graph))
    return {v: {"colour": colour} for v, colour in colours.items()}


def suggestions(graph, count=3):
    def ranked(v):
        strangers = {w for u in graph[v] for w in graph[u]} - {v, *graph[v]}
        common = [(u, len(list(nx.common_neighbors(graph, v, u)))) for u in sorted(strangers)]
        return sorted(common, key=lambda pair: -pair[1])[:count]

    return {v: ranked(v) for v in graph}


def nearest_site(graph, sites):
    lengths = {site: nx.single_source_dijkstra_path_length(graph, site) for site in sites}
    nearest = {
        v: min(((to[v], site) for site, to in lengths.items() if v in to), default=(math.inf, None))
        for v in graph
    }
    return {v: {"distance": distance, "site": site} for v, (distance, site) in nearest.items()}
