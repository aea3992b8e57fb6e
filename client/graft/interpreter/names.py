"""What a program may name with no import, or import from GraphScope with none installed."""

from __future__ import annotations

import builtins
import ctypes
import enum
import math
import sys
import types
from collections.abc import Callable
from typing import Any

from graft.interpreter import syntax, text
from graft.udf.vertex import Vertex

_NUMBER_RULES = ("Min", "Max", "Sum", "Product", "Overwrite")
_AGGREGATORS = (
    *(f"Bool{rule}" for rule in ("And", "Or", "Overwrite")),
    *(f"{kind}{rule}" for kind in ("Int64", "Double") for rule in _NUMBER_RULES),
    "TextAppend",
    "Empty",
)
_WIDTHS = {"CHAR": 8, "SHRT": 16, "INT": 32, "LONG": 64, "LLONG": 64}


def _enum(name: str, members: list[str]) -> Any:
    return enum.Enum(name, members)


class _Math:
    """Python's module, with C's constants."""

    INFINITY = HUGE_VAL = math.inf
    NAN, M_E, M_PI, M_PI_2, M_PI_4 = math.nan, math.e, math.pi, math.pi / 2, math.pi / 4
    M_LN2, M_LN10, M_LOG2E, M_LOG10E = (
        math.log(2),
        math.log(10),
        1 / math.log(2),
        math.log10(math.e),
    )
    M_1_PI, M_2_PI, M_2_SQRTPI = 1 / math.pi, 2 / math.pi, 2 / math.sqrt(math.pi)
    M_SQRT2, M_SQRT1_2 = math.sqrt(2), math.sqrt(0.5)

    def __getattr__(self, name: str) -> Any:
        return getattr(math, name)


class _CMath(_Math):
    """`context.math`, whose functions are C's: `floor` gives a float, and `log(0)` is `-inf`."""

    def __getattr__(self, name: str) -> Any:
        own = getattr(math, name, None)
        if isinstance(own, float) or name in (
            "isnan",
            "isinf",
            "isfinite",
            "ldexp",
            "frexp",
            "modf",
        ):
            return own
        function = getattr(ctypes.CDLL(None), name)
        is_integer = name in ("lround", "llround", "lrint", "llrint")
        function.restype = ctypes.c_long if is_integer else ctypes.c_double
        return lambda *numbers: function(*map(ctypes.c_double, numbers))


def _limits() -> types.SimpleNamespace:
    limits = {"CHAR_BIT": 8, "SCHAR_MIN": -128, "SCHAR_MAX": 127}
    for name, bits in _WIDTHS.items():
        limits[f"{name}_MIN"], limits[f"{name}_MAX"] = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
        limits[f"U{name}_MAX"] = 2**bits - 1
    return types.SimpleNamespace(**limits)


def _decorator(*arguments: Any, **_: Any) -> Any:
    """The program's own decorator is read and not called. This one is for another program's."""
    return arguments[0] if arguments and isinstance(arguments[0], type) else lambda cls: cls


class _Package(types.SimpleNamespace):
    """GraphScope or Graft, every module of which has all the names."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self


C_MATH = _CMath()
_ENGINE_NAMES = {
    "PregelAggregatorType": _enum(
        "PregelAggregatorType", [f"k{n}Aggregator" for n in _AGGREGATORS]
    ),
    "PIEAggregateType": _enum(
        "PIEAggregateType", [f"k{rule}Aggregate" for rule in (*_NUMBER_RULES, "TextAppend")]
    ),
    "MessageStrategy": _enum("MessageStrategy", ["kSyncOnOuterVertex"]),
    "AppAssets": type("AppAssets", (), {}),
    "Vertex": Vertex,
    "pregel": _decorator,
    "pie": _decorator,
    "limits": _limits(),
    "string": text.string,
    "to_string": text.to_string,
}


def fresh_globals(random: types.ModuleType) -> dict[str, Any]:
    """The namespace of one query, whose imports of `random` give that module."""
    package = _Package(**_ENGINE_NAMES)
    importer = _importer({"graft": package, "graphscope": package, "random": random})
    unimported = {**_ENGINE_NAMES, "graphscope": package, "math": _Math()}
    # `dataclasses` looks a class's module up by its name.
    module = sys.modules["graft_program"] = types.ModuleType("graft_program")
    own = {"__import__": importer, syntax.HELPERS: syntax.helpers}
    vars(module)["__builtins__"] = {**vars(builtins), **unimported, **own}
    return vars(module)


def _importer(modules: dict[str, Any]) -> Callable[..., Any]:
    def import_module(name: str, *arguments: Any, **options: Any) -> Any:
        return modules.get(name.partition(".")[0]) or __import__(name, *arguments, **options)

    return import_module
