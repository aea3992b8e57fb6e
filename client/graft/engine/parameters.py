"""Checks a run's parameters against the types that the program declares, and writes them as JSON.

Types are written as in a bundle's program.json.
"""

from __future__ import annotations

import collections
import dataclasses
import datetime
import json
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from graft.written import Written

from .errors import ParameterError

# The setting that holds them all. It also tells a program that this client reads its result.
SETTING = "graft_params"
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


class _Misfit(Exception):
    def __init__(self, value: object, kind: Any) -> None:
        super().__init__(f"{value!r:.60} is no {spelling(kind)}")


def settings_for(
    declared: Mapping[str, Any],
    config: Mapping[str, Any],
    engine_id: Callable[[Any], Any] | None = None,
) -> dict[str, Any]:
    """The config that an engine passes on. `engine_id` gives its id for one of the caller's."""
    encoder, values = _Encoder(engine_id), {}
    for name, parameter in declared.items():
        kind = parameter["type"]
        if name in config:
            try:
                values[name] = encoder.encode(_parsed(config[name], kind), kind)
            except _Misfit as misfit:
                problem = f"the parameter `{name}` must be {spelling(kind)}: {misfit}"
                raise ParameterError(problem) from None
        elif parameter["required"]:
            raise ParameterError(f"the parameter `{name}`, of type {spelling(kind)}, is not given")
    others = {
        name: value
        for name, value in config.items()
        if name not in declared or isinstance(value, (str, int, float))
    }
    return {**others, SETTING: json.dumps(values)}


def spelling(kind: Any) -> str:
    if isinstance(kind, str):
        return kind
    if "record" in kind:
        return str(kind["record"])
    ((name, parts),) = kind.items()
    if name == "optional":
        return f"{spelling(parts)} | None"
    return f"{name}[{', '.join(map(spelling, parts if isinstance(parts, list) else [parts]))}]"


def _parsed(value: Any, kind: Any) -> Any:
    present = kind.get("optional") if isinstance(kind, dict) else kind
    if not isinstance(value, Written) or present in ("str", "bytes", "Vertex"):
        return value
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except ValueError:
        return value


def _microseconds(moment: datetime.date) -> int:
    """As a graph's dates and times reach a program."""
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    moment = moment if moment.tzinfo else moment.replace(tzinfo=datetime.timezone.utc)
    return (moment - _EPOCH) // datetime.timedelta(microseconds=1)


@dataclasses.dataclass(frozen=True)
class _Encoder:
    engine_id: Callable[[Any], Any] | None

    def encode(self, value: Any, kind: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(kind, str):
            return self._scalar(value, kind)
        if "optional" in kind:
            return None if value is None else self.encode(value, kind["optional"])
        if "dict" in kind:
            return self._pairs(value, kind)
        if "record" in kind:
            return self._fields(value, kind)
        items = _items(value, kind)
        if "tuple" not in kind:
            encoded = [self.encode(item, kind.get("list") or kind["set"]) for item in items]
            # The order of a Python set differs from one process to the next.
            return sorted(encoded, key=repr) if isinstance(value, (set, frozenset)) else encoded
        if len(items) != len(kind["tuple"]):
            raise _Misfit(value, kind)
        return [self.encode(item, part) for item, part in zip(items, kind["tuple"])]

    def _scalar(self, value: Any, kind: str) -> Any:
        if kind == "Vertex" and self.engine_id is not None:
            value = self.engine_id(value)
        if kind == "int" and isinstance(value, datetime.date):
            value = _microseconds(value)
        if kind == "bytes" and isinstance(value, bytes):
            value = value.decode("utf-8", "surrogateescape")
        if kind == "any":
            return _any(value)
        wanted: Any = {
            "None": type(None),
            "bool": bool,
            "int": int,
            "float": numbers.Real,
            "Vertex": (int, str),
        }.get(kind, str)
        if not isinstance(value, wanted) or (isinstance(value, bool) and kind != "bool"):
            raise _Misfit(value, kind)
        if kind == "int" and not -(2**63) <= value < 2**63:
            raise _Misfit(value, "integer of 64 bits")
        return float(value) if kind == "float" else value

    def _pairs(self, value: Any, kind: Any) -> list[Any]:
        if not hasattr(value, "items"):
            raise _Misfit(value, kind)
        keys, values = kind["dict"]
        return [[self.encode(key, keys), self.encode(item, values)] for key, item in value.items()]

    def _fields(self, value: Any, kind: Any) -> list[Any]:
        names = [name for name, _ in kind["fields"]]
        if isinstance(value, Mapping) and value.keys() == set(names):
            value = [value[name] for name in names]
        elif all(hasattr(value, name) for name in names):
            value = [getattr(value, name) for name in names]
        if not isinstance(value, (list, tuple)) or len(value) != len(names):
            raise _Misfit(value, kind)
        return [self.encode(item, part) for item, (_, part) in zip(value, kind["fields"])]


def _items(value: Any, kind: Any) -> list[Any]:
    if isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable):
        raise _Misfit(value, kind)
    return list(value)


def _any(value: Any) -> Any:
    """What has no declared type must be the same after JSON."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, (list, collections.deque)):
        return [_any(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _any(item) for key, item in value.items()}
    if value is not None and not isinstance(value, (str, int, float)):
        raise _Misfit(value, "JSON value; declare its type")
    return value
