"""The text of a type that a decorator was given, for the server to read."""

from __future__ import annotations

import ast
import types
import typing
from collections.abc import Mapping
from typing import Any

from graft.errors import InputError
from graft.excerpts import values_of


def spell_type(kind: Any, scope: Mapping[str, Any], named: dict[str, Any]) -> str:
    """Adds to `named` the user's classes that the text names. Text is read in `scope`."""
    if isinstance(kind, typing.ForwardRef):
        kind = kind.__forward_arg__
    if isinstance(kind, str):
        named.update(values_of(_names_in(kind), scope))
        return kind
    if kind is None or kind is type(None) or kind is Ellipsis:
        return "..." if kind is Ellipsis else "None"
    origin = typing.get_origin(kind)
    parts = [spell_type(part, scope, named) for part in typing.get_args(kind)]
    if origin in (typing.Union, getattr(types, "UnionType", typing.Union)):
        return " | ".join(parts)
    if origin is not None:
        return str(origin.__name__) + (f"[{', '.join(parts)}]" if parts else "")
    if kind is typing.Any:
        return "object"
    if not isinstance(kind, type):
        raise InputError(f"{kind!r} is not a type of values or messages")
    if kind.__module__.partition(".")[0] not in ("builtins", "collections", "numpy", "graft"):
        named[kind.__name__] = kind
    return kind.__name__


def spell_alias(value: Any) -> tuple[str, dict[str, Any]] | None:
    """For such as `Message = tuple[float, Vertex]`: its text, and the classes that it names."""
    named: dict[str, Any] = {}
    try:
        return (spell_type(value, {}, named), named) if typing.get_args(value) else None
    except InputError:  # as `Callable[[int], int]`, which no value of a vertex has
        return None


def _names_in(text: str) -> set[str]:
    """A name in lower case is Python's or GraphScope's, such as `double`."""
    try:
        nodes = ast.walk(ast.parse(text, mode="eval"))
    except (SyntaxError, ValueError):
        return set()  # the server words the error
    return {node.id for node in nodes if isinstance(node, ast.Name) and not node.id.islower()}
