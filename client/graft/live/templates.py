"""A rule's templates, evaluated on live values."""

from __future__ import annotations

import ast
import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

_PREFIX = "_graft_hole_"
_STRING_OR_HOLE = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\$(\w+)""")


@dataclasses.dataclass(frozen=True)
class Arguments:
    """Those of a call or a construction. `signature` is None where Python cannot tell it."""

    positional: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    signature: inspect.Signature | None = None

    def __deepcopy__(self, _: Any) -> Arguments:
        return self

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return self.signature.parameters if self.signature else {}

    def _positional_names(self) -> list[str]:
        names = [
            name
            for name, each in self.parameters.items()
            if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        ]
        return names[: len(self.positional)]

    def by_name(self) -> dict[str, Any]:
        """With the defaults."""
        defaults = {n: p.default for n, p in self.parameters.items() if p.default is not p.empty}
        return {**defaults, **dict(zip(self._positional_names(), self.positional)), **self.keywords}

    def in_order(self) -> list[Any]:
        ordered = dict.fromkeys([*self.parameters, *self.keywords])
        return [*self.positional, *(self.keywords[n] for n in ordered if n in self.keywords)]

    def changed(
        self, values: Mapping[str, Any], removed: frozenset[str] = frozenset()
    ) -> Arguments:
        names = self._positional_names()
        positional = [values.get(name, each) for name, each in zip(names, self.positional)]
        keywords = {**self.keywords, **{n: v for n, v in values.items() if n not in names}}
        cut = next((index for index, name in enumerate(names) if name in removed), None)
        if cut is None:
            positional += self.positional[len(names) :]
        else:
            keywords.update(zip(names[cut:], positional[cut:]))
            del positional[cut:]
        kept = {name: value for name, value in keywords.items() if name not in removed}
        return Arguments(tuple(positional), kept, self.signature)

    def with_input(self, index: int, value: Any) -> Arguments:
        if index < len(self.positional):
            values = (*self.positional[:index], value, *self.positional[index + 1 :])
            return dataclasses.replace(self, positional=values)
        names = [n for n in dict.fromkeys([*self.parameters, *self.keywords]) if n in self.keywords]
        return self.changed({names[index - len(self.positional)]: value})

    def pass_to(self, function: Callable[..., Any]) -> Any:
        return function(*self.positional, **self.keywords)


@dataclasses.dataclass(frozen=True)
class Capture:
    """What `$layer` stands for: `$layer.NAME` is one of its arguments, or else an attribute."""

    value: Any
    arguments: Mapping[str, Any]


class Template:
    def __init__(self, text: object) -> None:
        self.text = text if isinstance(text, str) else repr(text)
        self._source = _STRING_OR_HOLE.sub(lambda m: m[1] or _PREFIX + m[2], self.text).strip()
        self.holes = frozenset(re.findall(rf"{_PREFIX}(\w+)", self._source))

    def tree(self) -> ast.Expression:
        tree = _Holes().visit(ast.parse(f"({self._source}\n)", mode="eval"))
        return ast.fix_missing_locations(tree)  # type: ignore[no-any-return]

    @functools.cached_property
    def code(self) -> Any:
        return compile(self.tree(), f"<template {self.text}>", "eval")

    def reads_only(self, hole: str, names: Mapping[str, Any]) -> bool:
        """Whether each use of the hole is `$hole.NAME`, with one of these names."""
        uses = re.findall(rf"{_PREFIX}{hole}\b(?:\.(\w+))?", self._source)
        return all(name in names for name in uses)

    def evaluate(self, names: Mapping[str, Any], holes: Mapping[str, Any]) -> Any:
        values = {_PREFIX + name: holes[name] for name in self.holes if name in holes}
        return eval(self.code, {**names, **_HELPERS, **values})


class _Holes(ast.NodeTransformer):
    """`f(1, $args, k=$layer.k)` becomes `spread(f, (1,), args, (), k=read(layer, "k"))`."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id == f"{_PREFIX}args":
            return ast.Starred(ast.Attribute(node, "positional", ast.Load()), ast.Load())
        return _helper("value", node) if node.id.startswith(_PREFIX) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id.startswith(_PREFIX):
            return _helper("read", node.value, ast.Constant(node.attr))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        names = [getattr(each, "id", None) for each in node.args]
        self.generic_visit(node)
        if f"{_PREFIX}args" not in names:
            return node
        at = names.index(f"{_PREFIX}args")
        before, after = (
            ast.Tuple(each, ast.Load()) for each in (node.args[:at], node.args[at + 1 :])
        )
        call = _helper("spread", node.func, before, ast.Name(f"{_PREFIX}args", ast.Load()), after)
        call.keywords = node.keywords
        return call


def _helper(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(f"_graft_{name}", ast.Load()), list(arguments), [])


def _value(hole: Any) -> Any:
    return hole.value if isinstance(hole, Capture) else hole


def _read(hole: Any, name: str) -> Any:
    if isinstance(hole, Capture) and name in hole.arguments:
        return hole.arguments[name]
    return getattr(_value(hole), name)


def _spread(function: Any, before: Any, given: Arguments, after: Any, /, **keywords: Any) -> Any:
    given = given.changed(keywords)
    return function(*before, *given.positional, *after, **given.keywords)


_HELPERS = {"_graft_value": _value, "_graft_read": _read, "_graft_spread": _spread}
