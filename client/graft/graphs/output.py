"""A result as the bytes of a CSV or Parquet file."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

import pandas as pd
import pyarrow as pa

# What a spreadsheet would compute, and not show. A signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)(\s*[-+=@]|[\t\r])")


def to_csv(result: pd.DataFrame) -> bytes:
    columns = {_as_cell(name): _csv_column(column) for name, column in result.items()}
    text = pd.DataFrame(columns).to_csv(index=False, lineterminator="\n", na_rep="nan")
    return text.encode(errors="surrogateescape")


def to_parquet(result: pd.DataFrame) -> bytes:
    import pyarrow.parquet

    table = pa.table({str(name): _parquet_column(column) for name, column in result.items()})
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(table, sink)
    return bytes(sink.getvalue())


def _csv_column(column: pd.Series[Any]) -> Any:
    if column.dtype.kind == "f" or (column.dtype.kind in "biu" and not column.hasnans):
        return column
    cells = ["" if absent else _as_cell(each) for each, absent in zip(column, column.isna())]
    return pd.Series(cells, column.index, dtype=object)


def _as_cell(value: Any) -> str:
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        return _as_json(value)
    if not isinstance(value, (str, bytes)):
        return str(value)
    text = value if isinstance(value, str) else value.decode(errors="surrogateescape")
    return f"'{text}" if _FORMULA.match(text) else text


def _parquet_column(column: pd.Series[Any]) -> pa.Array:
    """Arrow would make a field of every key of a dict, and has no list of several types."""
    if column.dtype != object:
        return pa.array(column, from_pandas=column.dtype.kind != "f")
    values = [sorted(each) if isinstance(each, set) else each for each in column]
    if not any(isinstance(each, dict) for each in values):
        with contextlib.suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return pa.array([None if each is None else _as_json(each) for each in values], pa.string())


def _as_json(value: Any) -> str:
    return json.dumps(_for_json(value), ensure_ascii=False, default=str)


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        keys = (key if isinstance(key, (str, int, float)) else _as_json(key) for key in value)
        return dict(zip(keys, map(_for_json, value.values())))
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=lambda item: (item is None, item))
    return list(map(_for_json, value)) if isinstance(value, (list, tuple)) else value
