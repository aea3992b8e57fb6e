"""From a file or a table to shortest paths, against pandas' reader, NetworKit and igraph.

Usage: tests/bench/run loading

The program is built beforehand. Everything else is timed, the result's table included.
"""

import concurrent.futures
import multiprocessing
import re
import tempfile
from pathlib import Path

import igraph
import networkit
import numpy as np
import pandas as pd

import graft
from support import ROOT
from support.bench import report, side_by_side, timed
from support.server import Server

EDGES = 1_000_000
ROUNDS = 7
PROGRAM = ROOT / "examples" / "udf" / "sssp_pregel.py"


def skewed_edges(count):
    """Five edges a vertex. Both ends favour the same few vertices, whose ids are scattered."""
    random = np.random.default_rng(1)
    ids = random.permutation(count // 5)
    sources, targets = ids[(len(ids) * random.random((2, count)) ** 2).astype(np.int64)]
    weights = random.integers(1, 101, count)
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights}), int(ids[0])


def with_networkit(frame, src):
    """The peers get ids that are positions already, so they have no numbering to do."""
    ends = frame["source"].to_numpy(), frame["target"].to_numpy()
    count = int(max(end.max() for end in ends)) + 1
    entries = frame["weight"].to_numpy(np.float64), ends
    graph = networkit.GraphFromCoo(entries, count, weighted=True, directed=True)
    search = networkit.distance.Dijkstra(graph, src, storePaths=False).run()
    distances = np.asarray(search.getDistances(asarray=True))
    return np.where(distances < 1e300, distances, np.inf)


def with_igraph(frame, src):
    graph = igraph.Graph(edges=frame[["source", "target"]].to_numpy(), directed=True)
    return np.array(graph.distances(src, weights=frame["weight"].to_numpy())[0])


def compare_with_peers(app, frame, src, parquet):
    ours = app.run(parquet, src=src)
    for peer in (with_networkit, with_igraph):
        assert (peer(frame, src)[ours["id"]] == ours["value"]).all()
    sources = {
        "Parquet": (parquet, lambda: pd.read_parquet(parquet)),
        "a DataFrame": (frame, lambda: frame),
    }
    for name, (edges, read) in sources.items():
        seconds = side_by_side(
            ROUNDS,
            ours=lambda edges=edges: timed(lambda: app.run(edges, src=src)),
            NetworKit=lambda read=read: timed(lambda: with_networkit(read(), src)),
            igraph=lambda read=read: timed(lambda: with_igraph(read(), src)),
        )
        for peer in ("NetworKit", "igraph"):
            ratio, detail = seconds["ours"] / seconds[peer], f"{seconds['ours']:.3f} s"
            report(f"from {name}, in times of {peer}", ratio, at_most=1, detail=detail)


def compare_with_read_csv(app, what, csv, src):
    seconds = side_by_side(
        ROUNDS,
        ours=lambda: timed(lambda: app.run(csv, src=src)),
        pandas=lambda: timed(lambda: pd.read_csv(csv)),
    )
    ratio, detail = seconds["ours"] / seconds["pandas"], f"{seconds['ours']:.3f} s"
    report(f"from {what}, in times of pandas.read_csv", ratio, at_most=3, detail=detail)


def memory(field):
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", status)[1])


def peak_memory(url, path, src):
    """For a process of its own: the peak, above what it holds after a run on one edge."""
    app = graft.compile_udf(PROGRAM, client=graft.Client(url))
    app.run({"source": [src], "target": [src], "weight": [1]}, src=src)
    before = memory("VmRSS")
    app.run(path, src=src)
    return memory("VmHWM") - before


def compare_sizes(app, url, name, small, large):
    """`small` and `large` are a file and its source vertex."""
    seconds = side_by_side(
        3,
        small=lambda: timed(lambda: app.run(small[0], src=small[1])),
        large=lambda: timed(lambda: app.run(large[0], src=large[1])),
    )
    ratio, detail = seconds["large"] / seconds["small"], f"{seconds['large']:.2f} s"
    report(f"ten times the edges from {name}: time", ratio, at_most=15, detail=detail)
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        peak = pool.submit(peak_memory, url, *large).result()
    report(f"ten times the edges from {name}: bytes an edge", peak / (10 * EDGES), at_most=100)


def saved(frame, stem):
    csv, parquet = stem.with_suffix(".csv"), stem.with_suffix(".parquet")
    frame.to_csv(csv, index=False)
    frame.to_parquet(parquet)
    return csv, parquet


def main():
    with Server("--workers", "1") as server, tempfile.TemporaryDirectory() as folder:
        app = graft.compile_udf(PROGRAM, client=graft.Client(server.url))
        frame, src = skewed_edges(EDGES)
        csv, parquet = saved(frame, Path(folder, "small"))
        compare_with_read_csv(app, "a CSV", csv, src)
        for kind, rename in (("sparse", lambda id: id * 1_000_003), ("text", "AC{}".format)):
            renamed = frame.assign(source=frame.source.map(rename), target=frame.target.map(rename))
            other, _ = saved(renamed, Path(folder, kind))
            compare_with_read_csv(app, f"a CSV with {kind} ids", other, rename(src))
        compare_with_peers(app, frame, src, parquet)
        large, large_src = skewed_edges(10 * EDGES)
        files = saved(large, Path(folder, "large"))
        for name, small, large in zip(("CSV", "Parquet"), (csv, parquet), files):
            compare_sizes(app, server.url, name, (small, src), (large, large_src))


if __name__ == "__main__":
    main()
