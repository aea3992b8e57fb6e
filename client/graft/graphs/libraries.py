"""The graphs of NetworkX and igraph, and SciPy's sparse matrices. None is imported here."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graft.errors import InputError
from graft.graphs.numbering import index_of
from graft.graphs.parts import Parts
from graft.graphs.properties import Property, arrow_values


def parts_of_graph(graph: Any, directed: bool | None) -> Parts | None:
    """None if `graph` is of none of these libraries."""
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph)
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph)
    sparse = sys.modules.get("scipy.sparse")
    return _from_matrix(graph, directed) if sparse and sparse.issparse(graph) else None


def _from_networkx(graph: Any) -> Parts:
    position = {node: index for index, node in enumerate(graph)}
    sources, targets, attributes = [], [], []
    for source, target, data in graph.edges(data=True):
        sources.append(position[source])
        targets.append(position[target])
        attributes.append(data)
    return Parts(
        index_of(list(position)),
        np.array(sources, np.uint32),
        np.array(targets, np.uint32),
        _attributes(attributes, "edges"),
        _attributes([data for _, data in graph.nodes(data=True)], "vertices"),
        graph.is_directed(),
    )


def _attributes(rows: Sequence[Mapping[Any, Any]], owners: str) -> list[Property]:
    names = dict.fromkeys(name for row in rows for name in row)
    return [_attribute(name, [row.get(name) for row in rows], owners) for name in names]


def _attribute(name: object, values: list[Any], owners: str) -> Property:
    attribute = Property(str(name), arrow_values(pd.Series(values, dtype=object)))
    if getattr(attribute.values, "null_count", 0):
        return dataclasses.replace(attribute, gap=f"some of the graph's {owners}")
    return attribute


def _from_igraph(graph: Any) -> Parts:
    has_names = "name" in graph.vs.attributes()
    ids = index_of(graph.vs["name"] if has_names else range(graph.vcount()))
    if ids.has_duplicates or ids.hasnans:
        raise InputError("the names of an igraph's vertices are their ids, so each needs its own")
    sources, targets = np.array(graph.get_edgelist(), np.uint32).reshape(-1, 2).T.copy()
    return Parts(
        ids,
        sources,
        targets,
        [_attribute(name, graph.es[name], "edges") for name in graph.es.attributes()],
        [_attribute(name, graph.vs[name], "vertices") for name in graph.vs.attributes()],
        graph.is_directed(),
    )


def _from_matrix(matrix: Any, directed: bool | None) -> Parts:
    """An entry that is stored is an edge, even if it is zero, as in `scipy.sparse.csgraph`."""
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix is square, and this one's shape is {matrix.shape}")
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    sources, targets, weights = entries.row, entries.col, entries.data
    if directed is False and not (matrix != matrix.T).nnz:
        # A symmetric matrix holds each undirected edge twice.
        ends = np.sort([sources, targets], axis=0)
        (sources, targets), first = np.unique(ends, axis=1, return_index=True)
        weights = weights[first]
    return Parts(
        pd.RangeIndex(matrix.shape[0]),
        sources.astype(np.uint32),
        targets.astype(np.uint32),
        [Property("weight", arrow_values(pd.Series(weights)))],
    )
