"""From an edited cell to a result in pandas, against GraphScope's own compiler and build.

Both run the same source on the same 150,000 edges, in one Jupyter kernel. Each has its graph
ready in its own form: a DataFrame for Graft, a loaded graph for GraphScope. Graft's build cache
starts empty.
"""

import statistics
import tempfile

from support import notebooks
from support.bench import report, timed
from support.server import Server

EDITS = 7

SETUP = """
%load_ext graft
import numpy as np
import pandas as pd

random = np.random.default_rng(1)
sources, targets = (60_000 * random.random((2, 150_000)) ** 2).astype(np.int64)
edges = pd.DataFrame({"src": sources, "dst": targets, "km": random.uniform(1, 100, 150_000)})
"""

# It keeps to what GraphScope's compiler builds.
PROGRAM = """\
@pregel(vd_type="double", md_type="double")
class Paths{base}:
    @staticmethod
    def Init(v, context):
        v.set_value(1000000000.0)

    @staticmethod
    def Compute(messages, v, context):
        best = 1000000000.0
        if v.id() == context.get_config(b"src"):
            best = 0.0
        for distance in messages:
            best = min(distance, best)
        if best < v.value():
            v.set_value(best)
            for edge in v.outgoing_edges(0):
                v.send(edge.vertex(), best + edge.get_double(0) + {toll})
        v.vote_to_halt()
"""

GRAPHSCOPE_SETUP = """
import os, sys
import graphscope

# Not support.cluster: it keeps GraphScope's builds, and the build is what an edit costs.
os.environ["Python_ROOT_DIR"] = sys.prefix
session = graphscope.session(cluster_type="hosts", num_workers=1)
graph = session.g(generate_eid=False).add_edges(edges, "e", src_label="v", dst_label="v")
"""

# GraphScope's decorator reads a class's source from a file.
GRAPHSCOPE_EDIT = """
open("edited.py", "w").write({source!r})
import edited
theirs = edited.Paths()(graph, src=6).to_dataframe({{"id": "v:v.id", "value": "r:v"}})
"""
GRAPHSCOPE_IMPORTS = """\
from graphscope.analytical.udf.decorators import pregel
from graphscope.framework.app import AppAssets
"""


def edit_and_run(kernel, toll, *, builds):
    def act():
        kernel.run("%%udf\n" + PROGRAM.format(base="", toll=toll))
        kernel.run("ours = Paths.run(edges, src=6)")

    seconds = timed(act)
    assert kernel.value("ours.attrs['built']") == str(builds)
    return seconds


def edit_and_run_on_graphscope(kernel, toll):
    kernel.run(GRAPHSCOPE_SETUP)
    source = GRAPHSCOPE_IMPORTS + PROGRAM.format(base="(AppAssets)", toll=toll)
    seconds = timed(lambda: kernel.run(GRAPHSCOPE_EDIT.format(source=source)))
    kernel.run("session.close()")
    return seconds


def main():
    with (
        tempfile.TemporaryDirectory() as cache,
        Server("--workers", "1") as server,
        notebooks.kernel(server, GRAFT_CACHE=cache) as kernel,
    ):
        kernel.run(SETUP)
        first = edit_and_run(kernel, 0, builds=True)
        tolls = range(1, EDITS + 1)
        edited = statistics.median(edit_and_run(kernel, toll, builds=True) for toll in tolls)
        unchanged = statistics.median(edit_and_run(kernel, EDITS, builds=False) for _ in tolls)
        theirs = edit_and_run_on_graphscope(kernel, EDITS)
        kernel.run("assert np.allclose(ours.value, theirs.sort_values('id').value, rtol=1e-12)")
    detail = f"{edited:.2f} s against {theirs:.1f} s"
    report("edited cell to result, times as fast", theirs / edited, at_least=30, detail=detail)
    report("unchanged cell to result, seconds", unchanged, detail="no build")
    report("first cell with an empty build cache, seconds", first)


if __name__ == "__main__":
    main()
