"""NetworkX graphs, pandas edge lists and files, as the embedded engine takes them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graft.diagnostics import Diagnostic
from graft.engine import EdgeTable, Graph, VertexTable
from graft.errors import InputError, warn_of
from graft.udf.edge_list import UNTYPED, read_edges
from graft.udf.ends import choose_ends
from graft.udf.getters import Read, wants_floats

VERTEX_LABEL = "v"
EDGE_LABEL = "e"

_COLUMN_TYPES = {
    "boolean": np.int64,
    "integer": np.int64,
    "floating": np.float64,
    "mixed-integer-float": np.float64,
    "decimal": np.float64,
}


def to_engine_graph(
    graph: Any, directed: bool | None, reads: Sequence[Read]
) -> tuple[Graph, pd.Index]:
    """The engine's graph, and the caller's own id for each of its vertices.

    A file or a NetworkX graph declares no types, so `reads` tells which whole numbers are floats.
    """
    if isinstance(graph, (str, os.PathLike)):
        graph = read_edges(graph)
    if isinstance(graph, pd.DataFrame):
        return _from_frame(graph, directed is not False, reads if graph.attrs.get(UNTYPED) else ())
    if not hasattr(graph, "is_multigraph"):
        raise InputError(
            f"cannot run on a {type(graph).__name__}; give a NetworkX graph, a pandas edge list, "
            "the path of an edge list, or a GraphScope graph"
        )
    if directed and not graph.is_directed():
        raise InputError("this NetworkX graph is undirected; pass graph.to_directed()")
    return _from_networkx(graph, graph.is_directed() and directed is not False, reads)


def _from_frame(
    frame: pd.DataFrame, directed: bool, reads: Sequence[Read]
) -> tuple[Graph, pd.Index]:
    if frame.shape[1] < 2:
        raise InputError("an edge list needs two columns, the source and the target")
    ends = choose_ends(list(frame.columns))
    both = pd.concat([frame.iloc[:, end] for end in ends], ignore_index=True)
    positions, nodes = pd.factorize(both)
    if (positions < 0).any():
        row = frame.index[int(np.argmax(positions < 0)) % len(frame)]
        raise InputError(f"row {row} of the edge list has no source or no target")
    # `1.0` and `1` are one vertex in pandas, and `src=1` must find it.
    if nodes.dtype.kind == "f" and (nodes % 1 == 0).all() and (np.abs(nodes) < 2**53).all():
        nodes = nodes.astype(np.int64)
    order = _sorted_order(nodes)
    sources, targets = np.split(np.argsort(order)[positions], 2)
    columns = {
        str(name): frame.iloc[:, index]
        for index, name in enumerate(frame.columns)
        if index not in ends
    }
    edges = EdgeTable(EDGE_LABEL, sources, targets, _properties(columns, "edge", reads))
    vertices = VertexTable(VERTEX_LABEL, _engine_ids(nodes[order]), {})
    return Graph([vertices], [edges], directed=directed), nodes[order]


def _sorted_order(nodes: pd.Index) -> NDArray[np.intp]:
    return (nodes if nodes.dtype.kind in "iuf" else nodes.astype(str)).argsort()


def _from_networkx(graph: Any, directed: bool, reads: Sequence[Read]) -> tuple[Graph, pd.Index]:
    position = {node: index for index, node in enumerate(graph)}
    nodes = pd.Index(list(position), dtype=object, tupleize_cols=False)
    if nodes.inferred_type == "integer":
        nodes = pd.Index(list(position))
    links = list(graph.edges(data=True))
    sources, targets = (
        np.array([position[link[end]] for link in links], dtype=np.int64) for end in (0, 1)
    )
    edge_columns = _attributes([link[2] for link in links])
    vertex_columns = _attributes([data for _, data in graph.nodes(data=True)])
    edges = EdgeTable(EDGE_LABEL, sources, targets, _properties(edge_columns, "edge", reads))
    vertices = VertexTable(
        VERTEX_LABEL, _engine_ids(nodes), _properties(vertex_columns, "vertex", reads)
    )
    return Graph([vertices], [edges], directed=directed), nodes


def _attributes(rows: Sequence[Mapping[Any, Any]]) -> dict[str, pd.Series[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {str(name): pd.Series([row.get(name) for row in rows], dtype=object) for name in names}


def _engine_ids(nodes: pd.Index) -> NDArray[Any]:
    if nodes.dtype.kind == "i":
        return nodes.to_numpy(np.int64)
    ids = pd.Index([str(node) for node in nodes], dtype=object)
    if ids.has_duplicates:
        raise InputError(
            f"two vertices are both written `{ids[ids.duplicated()][0]}`, and a program sees ids "
            "as text; give all ids one type"
        )
    return ids.to_numpy()


def _properties(
    columns: Mapping[str, pd.Series[Any]], owner: str, reads: Sequence[Read]
) -> dict[str, NDArray[Any]]:
    """Most programs read few properties, so one that the engine cannot hold is only a warning."""
    properties: dict[str, NDArray[Any]] = {}
    for name, column in columns.items():
        if (values := _column(column)) is not None:
            widens = wants_floats(reads, owner, len(properties), name) and _fits_floats(values)
            properties[name] = values.astype(np.float64) if widens else values
        else:
            message = f"the {owner} property `{name}` is left out, and later ones move up"
            hint = f"it must be a 64-bit number on every {owner}, or text on every {owner}"
            warn_of([Diagnostic("warning", "property-left-out", message, hint=hint)])
    return properties


def _fits_floats(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "i" and bool(((values >= -(2**53)) & (values <= 2**53)).all())


def _column(column: pd.Series[Any]) -> NDArray[Any] | None:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "bif":
        return column.to_numpy(np.float64 if column.dtype.kind == "f" else np.int64)
    values = column.to_numpy(dtype=object)
    kind = pd.api.types.infer_dtype(values, skipna=False)
    if kind in ("string", "empty") and not column.isna().any():
        return values
    try:
        return values.astype(_COLUMN_TYPES[kind])
    except (KeyError, TypeError, OverflowError):
        return None
