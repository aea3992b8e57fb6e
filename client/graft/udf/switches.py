"""Settings that a program only tests for truth. Each is text, so `weighted=0` would be true."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import Any

from graft.diagnostics import Diagnostic
from graft.errors import RunError
from graft.udf.getters import last_name, nodes_of, setting_read

_OFF = ("0", "0.0", "false", "no", "off", "none")


def check_switches(source: str, settings: Mapping[str, Any]) -> None:
    """A program that also uses the text, as in `int(text) if text else 10`, tests for presence."""
    off = {name: value for name, value in settings.items() if _looks_off(value)}
    nodes = nodes_of(source) if off else ()
    uses = _Uses(nodes)
    for name, value in off.items():
        reads = [n for n in nodes if isinstance(n, ast.Call) and setting_read(n) == name]
        if reads and all(map(uses.is_only_tested, reads)):
            message = f"the setting `{name}={value}` arrives as text, which is true"
            hint = "leave it out, or declare a parameter of type bool"
            located = Diagnostic("error", "ValueError", message, line=reads[0].lineno, hint=hint)
            raise RunError(message, [located])


def _looks_off(value: Any) -> bool:
    is_numpy = getattr(value, "shape", None) == ()
    return (isinstance(value, (str, int, float)) or is_numpy) and str(value).lower() in _OFF


class _Uses:
    """Follows a value through variables and the arguments of helpers, by their names alone."""

    def __init__(self, nodes: Sequence[ast.AST]) -> None:
        self._nodes = nodes
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def is_only_tested(self, node: ast.AST, followed: frozenset[str] = frozenset()) -> bool:
        parent = self._parents[node]
        if _tests(parent, node):
            return True
        if isinstance(parent, ast.BoolOp):
            return self.is_only_tested(parent, followed)
        name = self._receiver(parent, node)
        if name is None or name in followed:
            return name is not None
        reads = [each for each in self._nodes if _reads(each, name)]
        return bool(reads) and all(self.is_only_tested(each, followed | {name}) for each in reads)

    def _receiver(self, parent: ast.AST, node: ast.AST) -> str | None:
        """The variable or parameter that takes the value."""
        if isinstance(parent, (ast.Assign, ast.AnnAssign)):
            targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
            return getattr(targets[0], "id", None) if len(targets) == 1 else None
        if isinstance(parent, ast.keyword):
            return parent.arg
        if isinstance(parent, ast.Call) and node in parent.args:
            position = parent.args.index(node)
            for each in self._nodes:
                if isinstance(each, ast.FunctionDef) and each.name == last_name(parent.func):
                    return next((taken.arg for taken in each.args.args[position:]), None)
        return None


def _reads(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load)


def _tests(parent: ast.AST, node: ast.AST) -> bool:
    if isinstance(parent, ast.UnaryOp):
        return isinstance(parent.op, ast.Not)
    if isinstance(parent, ast.Call):
        return last_name(parent) == "bool()"
    return node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())
