"""Source whose calls and operators can be seen, and changed, while it runs.

`F.relu(x) + y` becomes `at(site, operator.add)(at(site, F.relu)(x), y)`. Each call is still made
by its own function, so `super()` and `locals()` mean what they meant.
"""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Collection
from typing import Any

HOOK = "_graft_at"
OPERATORS: dict[Any, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.USub: "neg",
}
OPERATORS |= {(kind, "="): f"i{name}" for kind, name in OPERATORS.items() if kind is not ast.USub}


@dataclasses.dataclass(frozen=True)
class Site:
    """`first_rule` is the first that sees it: no rule sees its own template."""

    file: str
    line: int
    class_name: str | None
    function: str | None
    method: str | None = None
    operator: str | None = None
    first_rule: int = 0


class Instrumenter(ast.NodeTransformer):
    """Adds what it finds to `sites`. Of the operators it takes only those that are named.

    What starts on one of `left_lines` stays as it is.
    """

    def __init__(
        self,
        sites: list[Site],
        start: Site,
        operators: Collection[str],
        left_lines: Collection[int],
    ) -> None:
        self._sites, self._here, self._operators = sites, start, operators
        self._left_lines = left_lines

    def visit(self, node: ast.AST) -> Any:
        is_left = isinstance(node, (ast.expr, ast.AugAssign)) and node.lineno in self._left_lines
        return node if is_left else super().visit(node)

    def _inside(self, node: ast.AST, **place: Any) -> ast.AST:
        outer, self._here = self._here, dataclasses.replace(self._here, **place)
        self.generic_visit(node)
        self._here = outer
        return node

    def _hook(self, node: ast.expr | ast.stmt, callee: ast.expr, **what: Any) -> ast.expr:
        self._sites.append(dataclasses.replace(self._here, line=node.lineno, **what))
        number = ast.Constant(len(self._sites) - 1)
        return ast.copy_location(ast.Call(ast.Name(HOOK, ast.Load()), [number, callee], []), node)

    def _operation(self, node: Any, kind: Any, *operands: ast.expr) -> Any:
        if OPERATORS.get(kind) not in self._operators:
            return node
        callee = self._hook(node, ast.Constant(None), operator=OPERATORS[kind])
        return ast.copy_location(ast.Call(callee, list(operands), []), node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return self._inside(node, class_name=node.name, function=None)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self._inside(node, function=node.name)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "id", "")
        if not name.startswith("_graft_"):
            node.func = self._hook(node, node.func, method=getattr(node.func, "attr", None))
        elif name == "_graft_spread":
            node.args[0] = self._hook(node, node.args[0])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        return self._operation(node, type(node.op), node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        is_literal = isinstance(node.operand, ast.Constant)
        return node if is_literal else self._operation(node, type(node.op), node.operand)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        old = ast.parse(ast.unparse(node.target), mode="eval").body
        self.generic_visit(node)
        value = self._operation(node, (type(node.op), "="), old, node.value)
        return node if value is node else ast.copy_location(ast.Assign([node.target], value), node)
