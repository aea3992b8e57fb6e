"""The vertices' values as a result's columns."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Sequence
from typing import Any

import pandas as pd

from graft.engine.results import fit_floats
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
    plain = [plain_value(value, ids) for value in values]
    if isinstance(kind, (Integer, Float)):
        return pd.Series(plain, dtype=kind.dtype)
    classes = {type(value) for value in plain}
    is_scalar = fit_floats(plain) or classes in ({int}, {bool}, {str}, {str, type(None)})
    return pd.Series(plain, dtype=None if is_scalar else object)


def plain_value(value: Any, ids: Sequence[Any], is_hashed: bool = False) -> Any:
    """A record is a dict of its fields, or a tuple of them where it is a key or in a set."""
    if isinstance(value, Vertex):
        return ids[value._position]
    if isinstance(value, (Bytes, str)):
        return str(value)
    if (names := _field_names(type(value))) is not None:
        fields = {name: plain_value(getattr(value, name), ids, is_hashed) for name in names}
        return tuple(fields.values()) if is_hashed else fields
    if isinstance(value, dict):
        return {plain_value(key, ids, True): plain_value(item, ids) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return (frozenset if is_hashed else set)(plain_value(item, ids, True) for item in value)
    if isinstance(value, (list, tuple, collections.deque)):
        items = (plain_value(item, ids, is_hashed) for item in value)
        return tuple(items) if isinstance(value, tuple) else list(items)
    return value
