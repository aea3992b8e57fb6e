"""The two engines behind one face, so that a test written once runs on both.

Graphs are given as data frames: `edges` is one, with source, target and properties, or a list of
(label, source label, target label, frame); `vertices` is one, or a dict of them by label.
"""

import pandas as pd

from graft import engine


def vertex_tables(edges, vertices):
    if vertices is None:
        vertices = pd.DataFrame({"id": pd.concat([edges.iloc[:, 0], edges.iloc[:, 1]]).unique()})
    return vertices if isinstance(vertices, dict) else {"v": vertices}


def edge_tables(edges):
    return edges if isinstance(edges, list) else [("e", "v", "v", edges)]


class EmbeddedHost:
    def __init__(self, fragments):
        self.fragments = fragments

    def graph(self, edges, vertices=None, *, directed=True):
        tables = vertex_tables(edges, vertices)
        ids = {label: pd.Index(frame.iloc[:, 0]) for label, frame in tables.items()}
        return engine.Graph(
            [engine.VertexTable(v, ids[v], dict(tables[v].iloc[:, 1:])) for v in tables],
            [
                engine.EdgeTable(
                    label,
                    ids[source].get_indexer(frame.iloc[:, 0]),
                    ids[target].get_indexer(frame.iloc[:, 1]),
                    dict(frame.iloc[:, 2:]),
                    source,
                    target,
                )
                for label, source, target, frame in edge_tables(edges)
            ],
            directed,
        )

    def run(self, bundle, graph, label="v", **config):
        """The values of one label's vertices, by id."""
        program = engine.build(bundle, optimize=False)
        return program.run(graph, config, fragments=self.fragments).to_dict(label)


class PythonHost(EmbeddedHost):
    """`engine="python"`. It stands in for the server too, whose bundle is then a Program."""

    def bundle(self, source, filename="udf.py"):
        from graft.excerpts import Excerpt, Listing
        from graft.interpreter.program import Program

        listing = Listing()
        listing.add(Excerpt.whole(filename, source))
        return Program(listing, {})

    def run(self, bundle, graph, label="v", **config):
        from graft.interpreter.columns import plain_value

        values = bundle.run(graph, config, fragments=self.fragments).values
        ids = graph.ids.tolist()
        return {
            v._key: plain_value(value, ids) for v, value in values.items() if v.label() == label
        }
