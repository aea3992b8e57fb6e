"""A graph's vertices, edges and properties, and how a table of edges gives them."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from graft.errors import InputError
from graft.graphs.ends import choose_ends, named_pairs
from graft.graphs.files import read_table
from graft.graphs.numbering import Positions, number
from graft.graphs.properties import Property
from graft.graphs.table import Table, as_table
from graft.graphs.text_layout import SAMPLE_ROWS
from graft.graphs.text_table import TextTable, edge_table


@dataclasses.dataclass(frozen=True)
class Parts:
    """`sources` and `targets` are positions in `ids`. A table says nothing of `directed`."""

    ids: pd.Index
    sources: Positions
    targets: Positions
    edge_properties: list[Property]
    vertex_properties: list[Property] = dataclasses.field(default_factory=list)
    directed: bool | None = None
    end_names: tuple[str, str] = ("source", "target")
    id_name: str = "id"
    from_text: bool = False


def table_of_edges(edges: Any, source: object, target: object, header: bool | None) -> Table | None:
    """None if `edges` is neither a table nor a path."""
    names = [end for end in (source, target) if isinstance(end, str) and not end.isdecimal()]
    if isinstance(edges, (str, os.PathLike)):
        return read_table(edges, lambda file, content: edge_table(file, content, header, names))
    if _is_adjacency(edges):
        raise InputError(
            "this has a column for each vertex, where a table of edges has a row for each edge; "
            "give networkx.DiGraph(...) of it"
        )
    if isinstance(edges, (list, tuple)) and all(isinstance(row, (tuple, dict)) for row in edges):
        edges = _frame_of_rows(edges)
    if isinstance(edges, pd.DataFrame) and _has_ends_in_index(edges, names):
        edges = edges.reset_index()
    return as_table(edges, "the edges")


def parts_of_table(table: Table, source: object, target: object) -> Parts:
    ends = choose_ends(table, source, target)
    ids, (sources, targets) = number(table.ids(*ends))
    properties = [table.property(index) for index in range(len(table.names)) if index not in ends]
    names = table.names[ends[0]], table.names[ends[1]]
    if isinstance(table, TextTable) and not table.has_names:
        properties = [dataclasses.replace(each, name=f"p{n}") for n, each in enumerate(properties)]
        names = "source", "target"
    from_text = isinstance(table, TextTable)
    return Parts(ids, sources, targets, properties, end_names=names, from_text=from_text)


def _is_adjacency(edges: Any) -> bool:
    """A dict of each vertex's neighbours, or a matrix whose rows and columns are the vertices."""
    if isinstance(edges, pd.DataFrame):
        is_numbered = edges.index.dtype.kind in "iu"
        return len(edges) > (3 if is_numbered else 1) and edges.index.equals(edges.columns)
    if not isinstance(edges, Mapping) or named_pairs(list(map(str, list(edges)[:SAMPLE_ROWS]))):
        return False
    rows = (row for row in edges.values() if isinstance(row, (list, tuple, set, Mapping)))
    cells = (cell for row in rows for cell in itertools.islice(row, SAMPLE_ROWS))
    return any(isinstance(cell, (str, int)) and cell in edges for cell in cells)


def _frame_of_rows(rows: Sequence[Any]) -> pd.DataFrame:
    """As objects, since pandas would make floats of integers that stand beside a gap."""
    if len({len(row) for row in rows if not isinstance(row, Mapping)}) > 1:
        raise InputError("the edges are rows of different lengths")
    return pd.DataFrame(list(rows), dtype=object)


def _has_ends_in_index(frame: pd.DataFrame, end_names: list[str]) -> bool:
    """As after `groupby(["src", "dst"]).sum()`."""
    levels = [str(name) for name in frame.index.names if name is not None]
    if set(levels) & set(map(str, frame.columns)):
        return False
    return bool(set(levels) & set(end_names) or named_pairs(levels))
