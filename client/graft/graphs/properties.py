"""Columns as people have them, and what a program's getters read from each."""

from __future__ import annotations

import contextlib
import dataclasses
from datetime import datetime
from typing import Any, Union

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graft.engine.columns import Column, type_name_of

# A column is in Arrow, or else an array of the Python objects that Arrow would refuse or change.
Values = Union[pa.ChunkedArray, NDArray[np.object_]]


@dataclasses.dataclass(frozen=True)
class Property:
    """The last three are for sources that declare no types.

    `as_written` is the text of a column in which a file's reader found dates, truth values, gaps
    or codes such as `007`. `gap` is the place of the first missing number, and `not_a_number` says
    why it is text.
    """

    name: str
    values: Values
    as_written: pa.ChunkedArray | None = None
    gap: str | None = None
    not_a_number: str | None = None

    def take(self, rows: NDArray[np.int64]) -> Property:
        """These rows of the column, where -1 stands for a missing value."""
        indexes = pa.array(rows, mask=rows < 0)
        if isinstance(self.values, np.ndarray):
            values = np.append(self.values, np.full(1, None))[rows]
        else:
            values = self.values.take(indexes)
        as_written = None if self.as_written is None else self.as_written.take(indexes)
        return dataclasses.replace(self, values=values, as_written=as_written)

    def readable(self) -> pa.ChunkedArray | None:
        """As integers, floats, truth values or text. None if no getter can read it."""
        values = self.values
        if isinstance(values, np.ndarray):
            return None
        kind = values.type
        if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
            return _microseconds(values)
        if pa.types.is_decimal(kind):
            return _from_decimals(values)
        if pa.types.is_null(kind):
            return values.cast(pa.float64())
        is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        return values if is_number or pa.types.is_boolean(kind) or is_text(kind) else None

    def column(self) -> Column:
        values, size = self.readable(), len(self.values)
        if values is None:
            return Column(self.name, "OTHER", size, lambda: np.zeros(size, "V1"))
        dtype = np.dtype(object if is_text(values.type) else values.type.to_pandas_dtype())
        return Column(self.name, type_name_of(dtype), size, lambda: _to_numpy(values))

    def series(self) -> pd.Series[Any]:
        if isinstance(self.values, np.ndarray):
            return pd.Series(self.values, name=self.name, copy=True)
        nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
        mapper = nullable.get if self.values.null_count else None
        return pd.Series(self.values.to_pandas(types_mapper=mapper), name=self.name, copy=True)


def is_text(kind: pa.DataType) -> bool:
    return str(kind) in ("string", "large_string", "string_view")


def arrow_values(column: pd.Series[Any]) -> Values:
    """Arrow would turn a tuple into a list, which could no longer be an id."""
    with contextlib.suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
        values = pa.array(column, from_pandas=True)
        if pa.types.is_date(values.type) and _has_times_of_day(column):
            values = pa.array(pd.to_datetime(column, utc=True))
        if not pa.types.is_nested(values.type):
            return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    return column.to_numpy(dtype=object)


def _has_times_of_day(column: pd.Series[Any]) -> bool:
    """Arrow takes the type of the first object, and after a date would drop them."""
    return column.dtype == object and any(isinstance(each, datetime) for each in column.dropna())


def _microseconds(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """One unit for all, since which one a library or a file chose is an accident."""
    if pa.types.is_duration(times.type):
        kind = pa.duration("us")
    elif pa.types.is_time(times.type):
        kind = pa.time64("us")
    else:
        kind = pa.timestamp("us", getattr(times.type, "tz", None))
    return pc.cast(times, options=pc.CastOptions(kind, allow_time_truncate=True)).cast(pa.int64())


def _from_decimals(decimals: pa.ChunkedArray) -> pa.ChunkedArray:
    if decimals.type.scale == 0:
        with contextlib.suppress(pa.ArrowInvalid):
            return decimals.cast(pa.int64())
    # Arrow's direct cast does not always give the nearest float.
    return decimals.cast(pa.string()).cast(pa.float64())


def _to_numpy(values: pa.ChunkedArray) -> NDArray[Any]:
    if is_text(values.type):
        return np.asarray(values.fill_null("").to_numpy(), dtype=object)
    if not values.null_count or pa.types.is_floating(values.type):
        return np.asarray(values.to_numpy())
    filled = values.fill_null(pa.scalar(0).cast(values.type))
    return np.ma.MaskedArray(filled.to_numpy(), values.is_null().to_numpy())
