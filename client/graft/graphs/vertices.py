"""Joins a table of vertices to a graph, by id."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graft.errors import InputError
from graft.graphs.files import read_table
from graft.graphs.numbering import Positions, number
from graft.graphs.parts import Parts
from graft.graphs.properties import Values, arrow_values, is_text
from graft.graphs.table import Table, as_table, plain_values
from graft.graphs.text_table import ID_NAMES, TextTable, vertex_table


@dataclasses.dataclass(frozen=True)
class _Join:
    """Where the graph's vertices and the table's rows stand among the `ids` of both."""

    column: int
    ids: pd.Index
    known: Positions
    listed: Positions

    def rows(self) -> Any:
        """Each vertex's row in the table, or -1."""
        return _inverse(self.listed, len(self.ids))

    def has_any(self) -> bool:
        return bool((self.rows()[self.known] >= 0).any())

    def has_all(self) -> bool:
        """Whether each vertex has exactly one row."""
        return int((self.rows() >= 0).sum()) == len(self.ids) == len(self.listed)


def with_vertices(parts: Parts, vertices: Any) -> Parts:
    table = _table(vertices, parts.ids)
    join = _choose_join(table, parts)
    rows = join.rows()
    _check(table, join, rows, parts)
    added = [table.property(i).take(rows) for i in range(len(table.names)) if i != join.column]
    own = [each.take(_inverse(join.known, len(join.ids))) for each in parts.vertex_properties]
    if repeated := {each.name for each in added} & {each.name for each in own}:
        raise table.header_fault(f"the graph's vertices have a property `{min(repeated)}` already")
    return dataclasses.replace(
        parts,
        ids=join.ids,
        sources=join.known[parts.sources],
        targets=join.known[parts.targets],
        vertex_properties=own + added,
        id_name=table.names[join.column],
    )


def _inverse(positions: Positions, count: int) -> Any:
    inverse = np.full(count, -1)
    inverse[positions] = np.arange(len(positions))
    return inverse


def _table(vertices: Any, ids: pd.Index) -> Table:
    if isinstance(vertices, (str, os.PathLike)):
        return read_table(vertices, lambda file, text: vertex_table(file, text, ids.__contains__))
    if isinstance(vertices, pd.Series) and _has_ids_in_index(vertices):
        vertices = vertices.to_frame()
    if isinstance(vertices, pd.DataFrame) and _has_ids_in_index(vertices):
        is_new = not {*vertices.index.names} & {*vertices.columns}
        vertices = vertices.reset_index() if is_new else vertices
    if isinstance(vertices, (pd.DataFrame, pd.Series)):
        _check_index_is_no_rival(vertices, ids)
    table = as_table(vertices, "the vertices")
    if table is None and isinstance(vertices, Iterable):
        ids_alone = [each.as_py() if isinstance(each, pa.Scalar) else each for each in vertices]
        table = as_table({"id": pd.Series(ids_alone, dtype=object)}, "the vertices")
    if table is None or not table.names:
        raise InputError("`vertices` must be a table with a column of ids, its path, or the ids")
    return table


def _has_ids_in_index(frame: pd.DataFrame | pd.Series[Any]) -> bool:
    return frame.index.name is not None or frame.index.dtype.kind not in "iu"


def _check_index_is_no_rival(vertices: pd.DataFrame | pd.Series[Any], ids: pd.Index) -> None:
    """A lone column would be read as more ids, though it may be a property of its index."""
    frame = pd.DataFrame(vertices)
    if frame.shape[1] != 1 or ids.empty or _named_column(frame.columns) is not None:
        return
    if ids.isin(frame.index).all() and not ids.isin(frame.iloc[:, 0]).all():
        raise InputError(
            "cannot tell whether the vertices' ids are in the index or in the column; name one of "
            'them `id`, as with rename_axis("id")'
        )


def _choose_join(table: Table, parts: Parts) -> _Join:
    """The ids are in the column named so; else in the only one that has all, or in the first."""
    named = _named_column(table.names)
    usual = named or 0
    join = _join(table, usual, parts) if table.could_be_ids(usual) else None
    if join and join.has_any() and (named is not None or not table.has_names):
        return join
    others = (_try_join(table, index, parts) for index in range(len(table.names)) if index != usual)
    found = [each for each in (join, *others) if each and each.has_any() and each.has_all()]
    found = [each for each in found if _names_the_ends(table.names[each.column], parts)] or found
    rival = next((each for each in found if not np.array_equal(each.listed, found[0].listed)), None)
    if rival:
        first, second = table.names[found[0].column], table.names[rival.column]
        raise table.header_fault(
            f"both `{first}` and `{second}` could be the ids; name their column `id`"
        )
    if join and join.has_any() and not join.has_all():
        return join
    return found[0] if found else _join(table, usual, parts)


def _named_column(names: Iterable[object]) -> int | None:
    lowered = [str(name).lower() for name in names]
    return next((lowered.index(name) for name in ID_NAMES[:-1] if name in lowered), None)


def _names_the_ends(name: str, parts: Parts) -> bool:
    """As `account` does for `from_account` and `to_account`."""
    return all(name.lower() in end.lower() for end in parts.end_names)


def _try_join(table: Table, column: int, parts: Parts) -> _Join | None:
    values = table.columns[column]
    try:
        has_repeats = not isinstance(values, np.ndarray) and len(values.unique()) < len(values)
        return None if has_repeats else _join(table, column, parts)
    except (InputError, pa.ArrowException):
        return None


def _join(table: Table, column: int, parts: Parts) -> _Join:
    known, listed = arrow_values(parts.ids.to_series()), plain_values(*table.ids(column))
    # A text file's ids are integers only for want of any that is not.
    if _is_text(known) and isinstance(table, TextTable):
        listed = _as_text(listed)
    elif _is_text(listed) and parts.from_text:
        known = _as_text(known)
    ids, (known_positions, listed_positions) = number([known, listed])
    return _Join(column, ids, known_positions, listed_positions)


def _is_text(ids: Values) -> bool:
    return not isinstance(ids, np.ndarray) and is_text(ids.type)


def _as_text(ids: Values) -> Values:
    return ids if isinstance(ids, np.ndarray) else ids.cast(pa.large_string())


def _check(table: Table, join: _Join, rows: Any, parts: Parts) -> None:
    """A bare list of ids may hold only the isolated vertices, and may repeat itself."""
    if len(table.names) == 1:
        if (rows < 0).any() and _is_numeric(parts.ids) != _is_numeric(join.ids[join.listed]):
            _check_has_all(table, join, rows)
        return
    repeats = np.flatnonzero(pd.Index(join.listed).duplicated())
    if len(repeats):
        row = int(repeats[0])
        raise table.fault(row, f"the vertex `{join.ids[join.listed[row]]}` is listed twice")
    _check_has_all(table, join, rows)


def _is_numeric(ids: pd.Index) -> bool:
    return ids.inferred_type in ("integer", "floating", "empty")


def _check_has_all(table: Table, join: _Join, rows: Any) -> None:
    absent = join.ids[rows < 0].tolist()
    if absent:
        listed = join.ids[join.listed[:1]].tolist()
        raise table.header_fault(
            f"the table of vertices lacks {len(absent):,} of the edges' ends, such as "
            f"{absent[0]!r}, in its column `{table.names[join.column]}`"
            + "".join(f", whose first id is {each!r}" for each in listed)
        )
