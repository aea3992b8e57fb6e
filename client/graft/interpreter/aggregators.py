"""What vertices add in one superstep, to be read in the next."""

from __future__ import annotations

import dataclasses
import operator
import re
import sys
from collections.abc import Callable
from typing import Any

from graft.interpreter import value_types
from graft.interpreter.text import as_text

_TYPES = {
    "Bool": value_types.BOOL,
    "Int64": value_types.INT,
    "Double": value_types.FLOAT,
    "Text": value_types.TEXT,
}
# `min` and `max` keep their first argument against a NaN, as the runtime does.
MERGES: dict[str, Callable[[Any, Any], Any]] = {
    "And": min,
    "Or": max,
    "Min": min,
    "Max": max,
    "Sum": operator.add,
    "Append": operator.add,
    "Product": operator.mul,
    "Overwrite": lambda _, value: value,
}
_STARTS = {
    "BoolAnd": True,
    "Int64Min": 2**63 - 1,
    "Int64Max": -(2**63),
    "Int64Product": 1,
    "DoubleMin": sys.float_info.max,
    "DoubleMax": -sys.float_info.max,
    "DoubleProduct": 1.0,
}


@dataclasses.dataclass
class _Aggregator:
    kind: str
    is_persistent: bool

    def __post_init__(self) -> None:
        held, rule = re.findall("[A-Z][^A-Z]*", self.kind)
        self.type, self.merge = _TYPES[held], MERGES[rule]
        self.start = self.adding = _STARTS.get(self.kind, self.type.zero())
        self.total = self.type.zero()


class Aggregators:
    def __init__(self) -> None:
        self._by_name: dict[str, _Aggregator] = {}

    def register(self, name: str, kind: Any, persistent: bool) -> None:
        short_name = kind.name.removeprefix("k").removesuffix("Aggregator")
        if short_name != "Empty":
            known = self._by_name.get(as_text(name))
            if known is None:
                self._by_name[as_text(name)] = _Aggregator(short_name, persistent)
            elif known.kind != short_name:
                raise TypeError(f"the aggregator {name!r} is registered with two different kinds")

    def add(self, name: str, value: Any) -> None:
        aggregator = self._find(name)
        aggregator.adding = aggregator.merge(aggregator.adding, aggregator.type.fit(value))

    def read(self, name: str) -> Any:
        aggregator = self._find(name)
        return aggregator.type.fit(aggregator.total)

    def end_superstep(self) -> None:
        for aggregator in self._by_name.values():
            aggregator.total = aggregator.adding
            if not aggregator.is_persistent:
                aggregator.adding = aggregator.start

    def totals(self) -> dict[str, Any]:
        return {name: aggregator.total for name, aggregator in self._by_name.items()}

    def _find(self, name: str) -> _Aggregator:
        if as_text(name) not in self._by_name:
            raise KeyError(f"no aggregator {as_text(name)!r} is registered")
        return self._by_name[as_text(name)]
