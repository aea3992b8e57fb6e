"""A table of edges or vertices, whichever library or file it came from."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graft.errors import InputError
from graft.graphs.properties import Property, Values, arrow_values, is_text

# What pandas calls an unnamed index in a Parquet file or an Arrow table.
_ROW_LABELS = "__index_level_0__"


@dataclasses.dataclass
class Table:
    """`place` says where a row is, for a message. Without `has_names`, names are made up."""

    names: list[str]
    columns: list[Values]
    place: Callable[[int], str]
    has_names: bool = True

    def __post_init__(self) -> None:
        for name in self.names:
            if self.names.count(name) > 1:
                raise self.header_fault(f"two columns have the name `{name}`")

    def fault(self, row: int, message: str) -> InputError:
        return InputError(f"{self.place(row)}: {message}")

    def header_fault(self, message: str) -> InputError:
        return InputError(message)

    def could_be_ids(self, index: int) -> bool:
        values = self.columns[index]
        if isinstance(values, np.ndarray):
            return True
        kind = values.type
        if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return is_whole(values)
        return not (pa.types.is_temporal(kind) or pa.types.is_boolean(kind) or kind == pa.null())

    def ids(self, *indexes: int) -> list[Values]:
        """Columns of ids, none of which is missing."""
        for index in indexes:
            if (row := _first_missing(self.columns[index])) is not None:
                raise self.fault(row, f"the vertex id in `{self.names[index]}` is missing")
        return [self.columns[index] for index in indexes]

    def property(self, index: int) -> Property:
        return Property(self.names[index], self.columns[index])


def is_whole(numbers: pa.ChunkedArray) -> bool:
    floats = pc.cast(numbers, pa.float64(), safe=False)
    return (
        pc.all(pc.or_(pc.equal(pc.floor(floats), floats), pc.is_nan(floats))).as_py() is not False
    )


def first_true(flags: pa.ChunkedArray) -> int | None:
    row = pc.index(flags, True).as_py()
    return None if row < 0 else int(row)


def as_table(data: Any, what: str) -> Table | None:
    """None if `data` is no table. `what` names it in messages."""
    try:
        return _as_table(data, what)
    except (ValueError, pa.ArrowException) as error:
        raise InputError(f"cannot make a table of {what}: {error}") from None


def _as_table(data: Any, what: str) -> Table | None:
    if isinstance(data, Mapping):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        return _from_pandas(data, what)
    if type(data).__module__.startswith("polars.") and hasattr(data, "lazy"):
        data = data.lazy().collect().to_arrow()
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return from_arrow(pa.table(data), what)
    return None


def from_arrow(table: pa.Table, what: str) -> Table:
    kept = [index for index, name in enumerate(table.column_names) if name != _ROW_LABELS]
    names = [table.column_names[index] for index in kept]
    columns = [plain_values(table.column(index)) for index in kept]
    return Table(names, columns, lambda row: f"row {row} of {what}", _has_names(names))


def _from_pandas(frame: pd.DataFrame, what: str) -> Table:
    names, labels = list(map(str, frame.columns)), frame.index
    # Arrow would share a column's memory, and the caller may go on to change it.
    columns = [plain_values(arrow_values(column.copy())) for _, column in frame.items()]
    return Table(names, columns, lambda row: f"row {labels[row]} of {what}", _has_names(names))


def _has_names(names: Sequence[str]) -> bool:
    """Libraries number the columns of a file that has no header."""
    return not any(
        list(names) == [f"{prefix}{first + index}" for index in range(len(names))]
        for prefix, first in (("", 0), ("f", 0), ("column_", 0), ("column_", 1))
    )


def plain_values(values: Values) -> Values:
    """Categories as their values, and text in one type."""
    if isinstance(values, np.ndarray):
        return values
    if pa.types.is_dictionary(values.type):
        chunks = [_plain_text(chunk.dictionary).take(chunk.indices) for chunk in values.chunks]
        return pa.chunked_array(chunks, None if chunks else pa.large_string())
    return _plain_text(values)


def _plain_text(values: Any) -> Any:
    return values.cast(pa.large_string()) if is_text(values.type) else values


def _first_missing(values: Values) -> int | None:
    if isinstance(values, np.ndarray):
        return first_true(pa.array(pd.isna(values)))
    if values.null_count or pa.types.is_floating(values.type):
        return first_true(pc.is_null(values, nan_is_null=True))
    return None
