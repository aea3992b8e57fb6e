"""Rewrites GraphScope's special forms as Python, each on the line where it stands."""

from __future__ import annotations

import ast
import types

from graft.interpreter import text

# The rewritten code finds its helpers under this name.
HELPERS = "_graft"
helpers = types.SimpleNamespace(
    Bytes=text.Bytes, member=text.member, append=text.append, as_text=text.as_text
)

_LOOKUPS = ("get_node", "get_inner_node", "get_outer_node")
_TEXT_METHODS = frozenset(dir(str)) & frozenset(dir(bytes))


def _helper(name: str, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(HELPERS, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), [])


def _is_bytes(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bytes)


def _as_text(node: ast.expr) -> ast.expr:
    return ast.copy_location(_helper("as_text", node), node)


def _assign(name: str, value: ast.expr, place: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), place)


class SpecialForms(ast.NodeTransformer):
    def __init__(self) -> None:
        self._locals: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self._locals = self._locals, _assigned_names(node)
        self.generic_visit(node)
        self._locals = outer
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """graphscope.declare(graphscope.Vertex, v)  ->  pass
        text.append(more)  ->  text = _graft.append(text, more)
        """
        call = node.value
        if isinstance(call, ast.Call) and call.args:
            owner, _, name = ast.unparse(call.func).rpartition(".")
            if name == "declare" and len(call.args) == 2 and isinstance(call.args[1], ast.Name):
                return ast.copy_location(ast.Pass(), node)
            if name == "append" and len(call.args) == 1 and owner in self._locals:
                arguments = ast.Name(owner, ast.Load()), self.visit(call.args[0])
                return _assign(owner, _helper("append", *arguments), node)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        has_bytes = any(map(_is_bytes, node.args))
        self.generic_visit(node)
        if not isinstance(node.func, ast.Attribute):
            return node
        if node.func.attr in _LOOKUPS and node.args[2:] and isinstance(node.args[2], ast.Name):
            return ast.copy_location(_lookup(node, node.args[2].id), node)
        if has_bytes and node.func.attr in _TEXT_METHODS:
            node.func.value = _as_text(node.func.value)
            node.args = list(map(_as_text, node.args))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        has_bytes = any(map(_is_bytes, (node.left, *node.comparators)))
        self.generic_visit(node)
        if has_bytes:
            node.left, *node.comparators = map(_as_text, (node.left, *node.comparators))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr in text.MEMBERS and isinstance(node.ctx, ast.Load):
            return ast.copy_location(_helper("member", node.value, ast.Constant(node.attr)), node)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.copy_location(_helper("Bytes", node), node) if _is_bytes(node) else node


def _assigned_names(function: ast.FunctionDef) -> set[str]:
    """Those of the function's own scope, and not of a function or comprehension inside it."""
    names, pending = set(), list[ast.AST](function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, (ast.FunctionDef, ast.Lambda, ast.comprehension)):
            pending += ast.iter_child_nodes(node)
    return names


def _lookup(call: ast.Call, name: str) -> ast.expr:
    """frag.get_node(label, id, v)  ->  v is set to frag.get_node(label, id), unless that is None"""
    found = f"{HELPERS}_found"
    call.args.pop()
    steps = (found, call), (name, ast.Name(found, ast.Load()))
    assigned = (ast.NamedExpr(ast.Name(target, ast.Store()), value) for target, value in steps)
    tests: list[ast.expr] = [
        ast.Compare(each, [ast.IsNot()], [ast.Constant(None)]) for each in assigned
    ]
    return ast.BoolOp(ast.And(), tests)
