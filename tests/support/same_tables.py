"""The examples as users run them, through `App.run` on a `graft.Graph`."""

import pandas as pd

import graft
from support import udf_examples


def example_runs(server, name):
    """The app, its graph, and the settings of each run."""
    path = udf_examples.EXAMPLES / f"{name}.py"
    app = graft.compile_udf(path, client=graft.Client(server.url))
    directed = name not in udf_examples.UNDIRECTED
    make_sample = udf_examples.sample_graph if directed else udf_examples.undirected_sample
    graph = graft.Graph(
        *udf_examples.frames(make_sample(udf_examples.SAMPLE_SIZE)), directed=directed
    )
    _, configs = udf_examples.REFERENCES[name]
    return app, graph, configs


def assert_same_table(found, expected):
    """With the same columns, types and order. Sums of floats may round differently."""
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=1e-9)
    pd.testing.assert_series_equal(
        pd.Series(found.attrs["aggregators"], dtype=object).sort_index(),
        pd.Series(expected.attrs["aggregators"], dtype=object).sort_index(),
        check_exact=False,
        rtol=1e-9,
        atol=1e-9,
    )
