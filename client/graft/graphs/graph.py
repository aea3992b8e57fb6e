"""A graph that is loaded once, and run on many times."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from graft import engine
from graft.diagnostics import count
from graft.errors import InputError
from graft.graphs import drawing, reading
from graft.graphs.libraries import parts_of_graph
from graft.graphs.numbering import engine_ids
from graft.graphs.parts import Parts, parts_of_table, table_of_edges
from graft.graphs.vertices import with_vertices
from graft.udf.getters import Read

VERTEX_LABEL = "v"
EDGE_LABEL = "e"


class Graph:
    """A graph from a table of edges, its file, or another library's graph.

    `edges` is a pandas, Polars or Arrow table, the path of a CSV or Parquet file, a graph of
    NetworkX or igraph, or a sparse matrix of SciPy. `vertices` is a table or file with a column of
    ids and the vertices' properties, or only ids. `source` and `target` name the columns of an
    edge's ends, where their names do not tell. `header` says whether a text file of edges has one.

    The data is copied, so later changes to it do not reach the graph.
    """

    def __init__(
        self,
        edges: Any,
        vertices: Any = None,
        *,
        source: str | int | None = None,
        target: str | int | None = None,
        directed: bool | None = None,
        header: bool | None = None,
    ) -> None:
        parts = _parts(edges, source, target, directed, header)
        if directed and parts.directed is False:
            raise InputError("this graph is undirected; make a directed one of it first")
        if vertices is not None:
            parts = with_vertices(parts, vertices)
        self._parts = dataclasses.replace(parts, directed=False not in (directed, parts.directed))
        # Arrow would keep the memory in which a file was parsed.
        pa.default_memory_pool().release_unused()
        self._engine_ids = engine_ids(parts.ids)
        self._engine_graphs: dict[tuple[tuple[str, ...], ...], engine.Graph] = {}
        self._undirected: Graph | None = None

    @property
    def directed(self) -> bool:
        return bool(self._parts.directed)

    @property
    def is_small(self) -> bool:
        """Whether it draws itself in a notebook."""
        return 0 < len(self.ids) <= 100 and len(self._parts.sources) <= 300

    @property
    def ids(self) -> pd.Index:
        """The vertices, in the order of a result's rows."""
        return self._parts.ids

    @property
    def vertices(self) -> pd.DataFrame:
        """A new table of the ids and the vertices' properties."""
        properties = self._parts.vertex_properties
        name = self._parts.id_name if any(each.name == "id" for each in properties) else "id"
        ids = pd.Series(self.ids, name=name)
        return pd.concat([ids, *(each.series() for each in properties)], axis=1)

    @property
    def edges(self) -> pd.DataFrame:
        """A new table of the sources, the targets and the edges' properties."""
        parts = self._parts
        ends = [
            pd.Series(self.ids.take(positions), name=name)
            for name, positions in zip(parts.end_names, (parts.sources, parts.targets))
        ]
        return pd.concat([*ends, *(each.series() for each in parts.edge_properties)], axis=1)

    def to_graphscope(self, session: Any = None) -> Any:
        """Loads the graph into a GraphScope session, by default the default one."""
        from graft.graphs.graphscope_loader import load

        return load(self._parts, self._engine_ids, session, VERTEX_LABEL, EDGE_LABEL)

    def for_program(self, reads: Sequence[Read]) -> engine.Graph:
        """What the engines run on, for a program that reads these properties."""
        parts = self._parts
        reading.check_gaps(parts, reads)
        owned = {"vertex": parts.vertex_properties, "edge": parts.edge_properties}
        key = tuple(reading.read_as_written(owned[owner], owner, reads) for owner in owned)
        if key not in self._engine_graphs:
            of_vertices, of_edges = map(reading.columns, owned.values(), key)
            self._engine_graphs[key] = engine.Graph(
                [engine.VertexTable(VERTEX_LABEL, self._engine_ids, of_vertices)],
                [engine.EdgeTable(EDGE_LABEL, parts.sources, parts.targets, of_edges)],
                self.directed,
            )
        return self._engine_graphs[key]

    def hint_for(self, message: str) -> str | None:
        """What in the graph's files may have led to a program's error."""
        return reading.hint_for(self._parts, message)

    def __repr__(self) -> str:
        return f"<graft.Graph: {self._summary()}>"

    def _repr_html_(self) -> str:
        return drawing.graph_html(self, self._summary())

    def _summary(self) -> str:
        parts = self._parts
        vertices = "1 vertex" if len(self.ids) == 1 else f"{len(self.ids):,} vertices"
        edges = count(len(parts.sources), f"{'un' * (not self.directed)}directed edge")
        return " and ".join(
            text + (f" ({', '.join(each.name for each in properties)})" if properties else "")
            for text, properties in (
                (vertices, parts.vertex_properties),
                (edges, parts.edge_properties),
            )
        )


def as_graph(graph: Any, directed: bool | None) -> Graph:
    """What `App.run` was given. A loaded graph keeps its undirected twin for the next run."""
    if not isinstance(graph, Graph) or (directed and not graph.directed):
        return Graph(graph, directed=directed)
    if directed is None or directed == graph.directed:
        return graph
    graph._undirected = graph._undirected or Graph(graph, directed=False)
    return graph._undirected


def read_edges(path: str | os.PathLike[str], *, header: bool | None = None) -> pd.DataFrame:
    """Reads an edge list into the columns source, target and then each property.

    A text file's properties are numbers or text: its dates stay as they were written.
    """
    graph = Graph(path, header=header)
    edges = graph.edges
    for each in graph._parts.edge_properties:
        if each.as_written is not None and edges[each.name].dtype.kind not in "if":
            edges[each.name] = each.as_written.to_pandas()
    return edges


def _parts(
    edges: Any, source: object, target: object, directed: bool | None, header: bool | None
) -> Parts:
    if (table := table_of_edges(edges, source, target, header)) is not None:
        return parts_of_table(table, source, target)
    parts = edges._parts if isinstance(edges, Graph) else parts_of_graph(edges, directed)
    if parts is None:
        raise InputError(
            f"cannot run on a {type(edges).__name__}; give a table of edges (pandas, Polars or "
            "Arrow, or a list of tuples), the path of a CSV or Parquet file, a graph of NetworkX "
            "or igraph, or a sparse matrix of SciPy"
        )
    if source is not None or target is not None:
        raise InputError(
            f"`source` and `target` name columns, and a {type(edges).__name__} has none"
        )
    return parts
