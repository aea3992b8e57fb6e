"""A query's result, and how it is read from the columns and the JSON that a program gives."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .columns import Array
from .errors import GraphError

# The NumPy type of each plain vd_type.
_DTYPES = {"char": "int8", "double": "float64", "string": "object", "bytes": "object"}
_PLAIN = ("bool", "int32", "uint32", "int64", "uint64", "float32", *_DTYPES)


class Superstep(NamedTuple):
    active: int
    messages: int


@dataclass(frozen=True)
class Result:
    """By label, in the order of the graph's vertex tables.

    A label's `columns` are the public fields of a record, or else `value`.
    """

    ids: dict[str, Array]
    columns: dict[str, dict[str, Array]]
    supersteps: int
    aggregators: dict[str, Any] = field(default_factory=dict)
    history: list[Superstep] = field(default_factory=list)

    @functools.cached_property
    def values(self) -> dict[str, Array]:
        """One array for each label. A record is a dict of its fields."""
        return {
            label: _whole(columns, len(self.ids[label])) for label, columns in self.columns.items()
        }

    def to_dict(self, label: str | None = None) -> dict[Any, Any]:
        """The values of one label by id. A graph with one label need not name it."""
        if label is None:
            if len(self.ids) != 1:
                raise GraphError(f"name one of the vertex labels {list(self.ids)}")
            (label,) = self.ids
        return dict(zip(self.ids[label].tolist(), self.values[label].tolist()))


def objects(items: Sequence[Any]) -> Array:
    """NumPy would take lists for a further dimension."""
    return np.fromiter(items, object, len(items))


def _whole(columns: dict[str, Array], count: int) -> Array:
    if list(columns) == ["value"]:
        return columns["value"]
    fields = {name: column.tolist() for name, column in columns.items()}
    return objects([{name: fields[name][row] for name in fields} for row in range(count)])


def fit_floats(items: Sequence[Any]) -> bool:
    """Whether they are numbers, of which a column of floats would round none."""
    return all(
        type(item) is float or (type(item) is int and abs(item) < 2**1023 and float(item) == item)
        for item in items
    )


def _narrowest(items: list[Any]) -> Array:
    kinds = set(map(type, items))
    try:
        if kinds <= {int} or kinds == {bool}:
            return np.array(items, bool if bool in kinds else np.int64)
        return np.array(items, float) if fit_floats(items) else objects(items)
    except OverflowError:
        return objects(items)


class _Record(dict[str, Any]):
    pass


@dataclass(frozen=True)
class Decoder:
    """`interface` is a bundle's program.json. `names` has the caller's id for each of the engine's,
    where they differ."""

    interface: Mapping[str, Any]
    has_integer_ids: bool
    names: Mapping[Any, Any] | None = None

    @property
    def is_plain(self) -> bool:
        return self.interface["value"] in ("bool", "int", "float", "str", "bytes")

    def kinds(self) -> dict[str, Any]:
        """The type of each column."""
        kind = self.interface["value"]
        if not isinstance(kind, dict) or "record" not in kind:
            return {"value": kind}
        return {name: part for name, part in kind["fields"] if not name.startswith("_")}

    def plain_column(self, values: Array, missing: Array | None, kind: Any) -> Array:
        """Of numbers, text or ids."""
        present = kind.get("optional") if isinstance(kind, dict) else kind
        name = self.interface["vd_type"]
        if name in _PLAIN:
            values = values.astype(_DTYPES.get(name, name))
        elif present == "bool":
            values = values.astype(bool)
        if present == "bytes" or (present == "Vertex" and self.names is not None):
            rows = zip(values.tolist(), [0] * len(values) if missing is None else missing)
            return _narrowest([None if no else self._typed(row, present) for row, no in rows])
        if missing is not None:
            values = values.astype(object)
            values[missing] = None
        return values

    def json_column(self, rows: Sequence[str], kind: Any) -> Array:
        return _narrowest(self._parse(rows, kind))

    def split(self, rows: Sequence[str]) -> dict[str, Array]:
        """The columns of whole values, each in JSON."""
        values = self._parse(rows, self.interface["value"], whole=True)
        names = list(self.kinds())
        if self.interface["value"] == "any":
            shapes = {tuple(each) if isinstance(each, _Record) else None for each in values}
            fields = shapes.pop() if len(shapes) == 1 else None
            if fields is None:
                return {"value": _narrowest([_unmarked(each) for each in values])}
            names = list(fields)
        elif (
            not isinstance(self.interface["value"], dict) or "record" not in self.interface["value"]
        ):
            return {"value": _narrowest(values)}
        return {name: _narrowest([each and each[name] for each in values]) for name in names}

    def _parse(self, rows: Sequence[str], kind: Any, whole: bool = False) -> list[Any]:
        values = json.loads(f"[{','.join(row or 'null' for row in rows)}]")
        if kind == "any":
            return [self._tagged(value, keeps_mark=whole) for value in values]
        return [self._typed(value, kind) for value in values]

    def _typed(self, value: Any, kind: Any, hashed: bool = False) -> Any:
        if value is None or isinstance(kind, str):
            return self._scalar(value, kind)
        if "optional" in kind:
            return self._typed(value, kind["optional"], hashed)
        if "record" in kind:
            parts = dict(kind["fields"])
            fields = {name: self._typed(part, parts[name], hashed) for name, part in value.items()}
            return tuple(fields.values()) if hashed else fields
        if "tuple" in kind:
            return tuple(
                self._typed(part, each, hashed) for part, each in zip(value, kind["tuple"])
            )
        if "dict" in kind:
            keys, items = kind["dict"]
            return {self._key(key, keys): self._typed(item, items) for key, item in value.items()}
        if "set" in kind:
            return {self._typed(item, kind["set"], hashed=True) for item in value}
        return [self._typed(item, kind["list"]) for item in value]

    def _scalar(self, value: Any, kind: Any) -> Any:
        if value is not None and kind == "Vertex" and self.names is not None:
            return self.names[value]
        if value is not None and kind == "bytes":
            return value.encode("utf-8", "surrogateescape")
        return value

    def _key(self, text: str, kind: Any) -> Any:
        is_text = kind in ("str", "bytes") or (kind == "Vertex" and not self.has_integer_ids)
        return self._typed(text if is_text else json.loads(text), kind, hashed=True)

    def _tagged(self, value: Any, *, keeps_mark: bool = False, hashed: bool = False) -> Any:
        """What a Python object became: an object's one key says what it stands for."""
        if isinstance(value, list):
            return [self._tagged(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        if tag in ("Vertex", "bytes"):
            return self._scalar(content, tag)
        if tag == "dict":
            return {self._tagged(key, hashed=True): self._tagged(item) for key, item in content}
        if tag == "record":
            fields = {name: self._tagged(part, hashed=hashed) for name, part in content.items()}
            return _Record(fields) if keeps_mark else tuple(fields.values()) if hashed else fields
        items = (self._tagged(item, hashed=hashed or tag == "set") for item in content)
        return tuple(items) if tag == "tuple" else frozenset(items) if hashed else set(items)


def _unmarked(value: Any) -> Any:
    return dict(value) if isinstance(value, _Record) else value
