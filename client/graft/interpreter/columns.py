"""The vertices' values as a result's columns."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Sequence
from typing import Any

import pandas as pd

from graft.interpreter.graph import Vertex
from graft.interpreter.program import Outcome
from graft.interpreter.text import Bytes
from graft.interpreter.value_types import Float, Integer, Type


def result_columns(outcome: Outcome, ids: Sequence[Any]) -> dict[str, pd.Series[Any]]:
    """A column for each public field of a record, or else `value`. A vertex is one of `ids`."""
    values, kind = list(outcome.values.values()), outcome.value_type
    classes = {type(value) for value in values} or {getattr(kind, "kind", object)}
    names = _field_names(classes.pop()) if len(classes) == 1 else None
    if names is None:
        return {"value": _column(values, kind, ids)}
    kinds = getattr(kind, "fields", {})
    return {
        name: _column([getattr(value, name) for value in values], kinds.get(name, Type()), ids)
        for name in names
    }


def _field_names(kind: type) -> list[str] | None:
    is_data_class = dataclasses.is_dataclass(kind)
    names = (
        [f.name for f in dataclasses.fields(kind)]
        if is_data_class
        else getattr(kind, "_fields", None)
    )
    return None if names is None else [name for name in names if not name.startswith("_")]


def _column(values: list[Any], kind: Type, ids: Sequence[Any]) -> pd.Series[Any]:
    plain = [_plain(value, ids) for value in values]
    if isinstance(kind, (Integer, Float)):
        return pd.Series(plain, dtype=kind.dtype)
    classes = {type(value) for value in plain}
    is_scalar = classes <= {int, float} or classes in ({bool}, {str})
    return pd.Series(plain, dtype=None if is_scalar else object)


def _plain(value: Any, ids: Sequence[Any]) -> Any:
    if isinstance(value, Vertex):
        return ids[value._position]
    if isinstance(value, (Bytes, str)):
        return str(value)
    if (names := _field_names(type(value))) is not None:
        return {name: _plain(getattr(value, name), ids) for name in names}
    if isinstance(value, dict):
        return {_plain(key, ids): _plain(item, ids) for key, item in value.items()}
    if isinstance(value, (list, set, frozenset, tuple, collections.deque)):
        kind = list if isinstance(value, collections.deque) else type(value)
        return kind(_plain(item, ids) for item in value)
    return value
