"""The declared types of values and messages: what fits them, and what a copy of one is."""

from __future__ import annotations

import ast
import builtins
import collections
import copy
import dataclasses
import numbers
import operator
import types
import typing
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from graft.interpreter.text import as_text
from graft.udf.vertex import Vertex

# The copy of each container of one message, by the original's `id`: `deepcopy`'s memo.
Copies = dict[int, Any]


class Type:
    """A type that is not declared. `fit` keeps a container's identity, and `copy` does not."""

    def described(self) -> Any:
        """As in a bundle's program.json."""
        return "any"

    def zero(self) -> Any:
        raise RuntimeError("the vertex has no value yet: set one in Init, or declare vd_type")

    def fit(self, value: Any) -> Any:
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise OverflowError(f"{value} does not fit in 64 bits")
        return value

    def copy(self, value: Any, copies: Copies) -> Any:
        value = self.fit(value)
        is_plain = isinstance(value, (int, float, str, Vertex))
        return value if is_plain else copy.deepcopy(value, copies)

    def sent(self, value: Any) -> Any:
        """As in a compiled run, what a container or a data class holds is not converted."""
        converted = self.copy(value, {})
        is_plain = converted is None or isinstance(converted, (int, float, str, bytes, Vertex))
        return converted if is_plain else copy.deepcopy(self.fit(value))

    def given(self, value: Any, find: Callable[[Any], Vertex]) -> Any:
        """A parameter's default, or its value as JSON has it. In both a vertex is its id."""
        return self.copy(value, {})


def _misfit(value: Any, wanted: str) -> TypeError:
    return TypeError(f"expected {wanted}, not {type(value).__name__}")


@dataclasses.dataclass
class Integer(Type):
    dtype: str
    lowest: int
    highest: int

    def described(self) -> Any:
        return "bool" if self.dtype == "bool" else "int"

    def zero(self) -> Any:
        return self.fit(0)

    def fit(self, value: Any) -> Any:
        if isinstance(value, float) and not value.is_integer():
            raise ValueError(f"{value!r} is not a whole number")
        number = int(value) if isinstance(value, float) else operator.index(value)
        if not self.lowest <= number <= self.highest:
            raise OverflowError(f"{number} does not fit in {self.dtype}")
        return bool(number) if self.dtype == "bool" else int(number)


@dataclasses.dataclass
class Float(Type):
    dtype: str

    def described(self) -> Any:
        return "float"

    def zero(self) -> Any:
        return 0.0

    def fit(self, value: Any) -> Any:
        if not isinstance(value, numbers.Real):
            raise _misfit(value, "a number")
        if self.dtype == "float64":
            return float(value)
        with np.errstate(over="ignore"):
            rounded = float(np.float32(float(value)))
        if np.isinf(rounded) and np.isfinite(float(value)):
            raise OverflowError(f"{value!r} does not fit in float32")
        return rounded


@dataclasses.dataclass
class Text(Type):
    is_bytes: bool = False

    def described(self) -> Any:
        return "bytes" if self.is_bytes else "str"

    def zero(self) -> Any:
        return self.fit("")

    def fit(self, value: Any) -> Any:
        if not isinstance(value, (str, bytes)):
            raise _misfit(value, "text")
        text = as_text(value)
        return text.encode(errors="surrogateescape") if self.is_bytes else text


class VertexType(Type):
    def described(self) -> Any:
        return "Vertex"

    def fit(self, value: Any) -> Any:
        if not isinstance(value, Vertex):
            raise _misfit(value, "a vertex")
        return value

    def given(self, value: Any, find: Callable[[Any], Vertex]) -> Any:
        return find(value)


@dataclasses.dataclass
class Optional(Type):
    present: Type

    def described(self) -> Any:
        return {"optional": self.present.described()}

    def zero(self) -> Any:
        return None

    def fit(self, value: Any) -> Any:
        return None if value is None else self.present.fit(value)

    def copy(self, value: Any, copies: Copies) -> Any:
        return None if value is None else self.present.copy(value, copies)

    def given(self, value: Any, find: Callable[[Any], Vertex]) -> Any:
        return None if value is None else self.present.given(value, find)


@dataclasses.dataclass
class Container(Type):
    """A list, set, deque or tuple of any length; or a dict, which has `keys`."""

    kind: type
    items: Type
    keys: Type | None = None

    def described(self) -> Any:
        if self.keys is not None:
            return {"dict": [self.keys.described(), self.items.described()]}
        return {"set" if self.kind in (set, frozenset) else "list": self.items.described()}

    def zero(self) -> Any:
        return self.kind()

    def fit(self, value: Any) -> Any:
        if not isinstance(value, self.kind):
            raise _misfit(value, f"a {self.kind.__name__}")
        return value

    def copy(self, value: Any, copies: Copies) -> Any:
        if id(self.fit(value)) not in copies:
            copies[id(value)] = self._rebuilt(value, lambda kind, item: kind.copy(item, copies))
        return copies[id(value)]

    def given(self, value: Any, find: Callable[[Any], Vertex]) -> Any:
        return self._rebuilt(value, lambda kind, item: kind.given(item, find))

    def _rebuilt(self, value: Any, convert: Callable[[Type, Any], Any]) -> Any:
        if isinstance(value, collections.deque) and self.kind is collections.deque:
            return collections.deque((convert(self.items, item) for item in value), value.maxlen)
        if self.keys is None:
            return self.kind(convert(self.items, item) for item in value)
        pairs = dict(value).items()
        items = {convert(self.keys, key): convert(self.items, item) for key, item in pairs}
        if isinstance(value, collections.defaultdict):
            return collections.defaultdict(value.default_factory, items)
        return collections.Counter(items) if isinstance(value, collections.Counter) else items


@dataclasses.dataclass
class Tuple(Type):
    """`kind` is `tuple` or a named tuple."""

    kind: Any
    fields: dict[str, Type]

    def described(self) -> Any:
        if self.kind is tuple:
            return {"tuple": [kind.described() for kind in self.fields.values()]}
        return _described_record(self.kind, self.fields)

    def zero(self) -> Any:
        return self._made(kind.zero() for kind in self.fields.values())

    def fit(self, value: Any) -> Any:
        return self._made((kind.fit(item) for kind, item in self._pairs(value)), like=value)

    def copy(self, value: Any, copies: Copies) -> Any:
        items = (kind.copy(item, copies) for kind, item in self._pairs(value))
        return self._made(items, like=value)

    def given(self, value: Any, find: Callable[[Any], Vertex]) -> Any:
        return self._made(kind.given(item, find) for kind, item in self._pairs(tuple(value)))

    def _pairs(self, value: Any) -> Iterable[tuple[Type, Any]]:
        if not isinstance(value, tuple) or len(value) != len(self.fields):
            raise _misfit(value, f"a tuple of {len(self.fields)}")
        names = tuple(self.fields)
        if self.kind is not tuple and getattr(value, "_fields", names) != names:
            raise _misfit(value, self.kind.__name__)
        return zip(self.fields.values(), value)

    def _made(self, items: Iterable[Any], like: tuple[Any, ...] = ()) -> Any:
        """Under a plain tuple type, a named tuple keeps its names."""
        return tuple.__new__(type(like) if self.kind is tuple else self.kind, items)


@dataclasses.dataclass
class DataClass(Type):
    kind: Any
    fields: dict[str, Type]

    def described(self) -> Any:
        return _described_record(self.kind, self.fields)

    def zero(self) -> Any:
        raise RuntimeError(f"the vertex has no {self.kind.__name__} yet: set one in Init")

    def fit(self, value: Any) -> Any:
        self._filled(copy.copy(value), lambda kind, name: kind.fit(getattr(value, name)))
        return value

    def copy(self, value: Any, copies: Copies) -> Any:
        if id(value) not in copies:
            copies[id(value)] = self._filled(
                copy.copy(value), lambda kind, name: kind.copy(getattr(value, name), copies)
            )
        return copies[id(value)]

    def given(self, value: Any, find: Callable[[Any], Vertex]) -> Any:
        is_default = isinstance(value, self.kind)
        items = (
            {name: getattr(value, name) for name in self.fields}
            if is_default
            else dict(zip(self.fields, value))
        )
        return self._filled(
            object.__new__(self.kind), lambda kind, name: kind.given(items[name], find)
        )

    def _filled(self, record: Any, field: Callable[[Type, str], Any]) -> Any:
        if not isinstance(record, self.kind):
            raise _misfit(record, f"a {self.kind.__name__}")
        for name, kind in self.fields.items():
            object.__setattr__(record, name, field(kind, name))
        return record


def _described_record(kind: type, fields: dict[str, Type]) -> dict[str, Any]:
    parts = [[name, field.described()] for name, field in fields.items()]
    return {"record": kind.__name__, "fields": parts}


def _integer(dtype: str) -> Integer:
    limits = np.iinfo(dtype)
    return Integer(dtype, int(limits.min), min(int(limits.max), 2**63 - 1))


INT, FLOAT, BOOL, TEXT = _integer("int64"), Float("float64"), Integer("bool", 0, 1), Text()
_SCALARS: dict[Any, Type] = {
    **dict.fromkeys((int, "int", "int64", "Int64"), INT),
    **dict.fromkeys((float, "float", "double", "Double"), FLOAT),
    **dict.fromkeys((bool, "bool", "Bool"), BOOL),
    **dict.fromkeys((str, "str", "string", "String"), TEXT),
    **dict.fromkeys((bytes, "bytes"), Text(is_bytes=True)),
    **dict.fromkeys(("float32", "Float"), Float("float32")),
    **dict.fromkeys(("char", "Char"), _integer("int8")),
    **{name: _integer(name.lower()) for name in ("int32", "uint32", "uint64")},
    **{name: _integer(name.lower()) for name in ("Int32", "UInt32", "UInt64")},
    Vertex: VertexType(),
}
_CONTAINERS = (list, set, frozenset, collections.deque, tuple)


def type_of(written: Any, namespace: dict[str, Any], outer: tuple[Any, ...] = ()) -> Type:
    """For a type as an object or as text, or None. `outer` are the records that hold it."""
    written = getattr(written, "__forward_arg__", written)
    if isinstance(written, (str, type)) and written in _SCALARS:
        return _SCALARS[written]
    if isinstance(written, str):
        return type_of(_evaluate(written, namespace), namespace, outer)
    kind: Any = typing.get_origin(written) or written
    arguments = typing.get_args(written)
    if kind in (typing.Union, getattr(types, "UnionType", typing.Union)):
        present = [each for each in arguments if each is not type(None)]
        return Optional(type_of(present[0], namespace, outer)) if len(present) == 1 else Type()
    if not isinstance(kind, type) or kind in outer:
        return Type()
    parts = [type_of(each, namespace, outer) for each in arguments]
    if kind is tuple and parts and arguments[-1] is not Ellipsis:
        return Tuple(tuple, {str(index): part for index, part in enumerate(parts)})
    if kind in _CONTAINERS or issubclass(kind, dict):
        keys, items = [Type(), Type(), *parts][-2:]
        is_dict = issubclass(kind, dict)
        return Container(dict, items, keys) if is_dict else Container(kind, [*parts, items][0])
    return record_type(kind, namespace, outer) or Type()


def record_type(
    kind: type, namespace: dict[str, Any], outer: tuple[Any, ...] = ()
) -> Tuple | DataClass | None:
    if dataclasses.is_dataclass(kind):
        written = {field.name: field.type for field in dataclasses.fields(kind)}
    elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
        written = {name: annotations_of(kind).get(name) for name in kind._fields}
    else:
        return None
    fields = {name: type_of(each, namespace, (*outer, kind)) for name, each in written.items()}
    return Tuple(kind, fields) if issubclass(kind, tuple) else DataClass(kind, fields)


def annotations_of(kind: type) -> dict[str, Any]:
    inherited = (getattr(base, "__annotations__", {}) for base in reversed(kind.__mro__))
    return {name: written for own in inherited for name, written in own.items()}


class _Unions(ast.NodeTransformer):
    """`A | B` needs Python 3.10."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        left, right = (ast.unparse(self.visit(side)) for side in (node.left, node.right))
        return ast.parse(f"_typing.Union[{left}, {right}]", mode="eval").body


def _evaluate(written: str, namespace: dict[str, Any]) -> Any:
    code = ast.unparse(_Unions().visit(ast.parse(written, mode="eval")))
    own = {name: name for name in _SCALARS if isinstance(name, str) and not hasattr(builtins, name)}
    return eval(code, {**own, **namespace}, {"_typing": typing})
