"""Which properties a program reads, and as what, so far as its text shows."""

from __future__ import annotations

import ast
import dataclasses
import functools
import re
from collections.abc import Sequence

_GETTERS = ("get_int", "get_double", "get_str")
_NAN_TESTS = ("isnan", "isfinite")
_VERTEX_PARAMETERS = {"Init": 0, "Compute": 1}


@dataclasses.dataclass(frozen=True)
class Read:
    """`key` is the property's number or name, or None if it is computed.

    `expects_nan` is whether the program tests for NaN anywhere.
    """

    call: ast.Call
    getter: str
    key: object
    owner: str
    expects_nan: bool

    def may_read(self, owner: str, number: int, name: str) -> bool:
        return self.owner == owner and self.key in (None, number, name)


@functools.lru_cache(4)  # each run asks several times
def nodes_of(source: str) -> Sequence[ast.AST]:
    try:
        return tuple(ast.walk(ast.parse(source)))
    except (SyntaxError, RecursionError):
        # The server's Python may be newer than this one.
        return ()


def property_reads(source: str) -> list[Read]:
    nodes = nodes_of(source)
    constants, vertices = _constants(nodes), _vertex_names(nodes)
    expects_nan = any(map(_tests_for_nan, nodes))
    reads = []
    for node in nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            if node.func.attr not in _GETTERS:
                continue
            argument = node.args[-1]
            key = constant_of(argument)
            # In PIE, a vertex's getters take two arguments.
            of_vertex = len(node.args) > 1 or last_name(node.func.value) in vertices
            key = constants.get(last_name(argument)) if key is None else key
            owner = "vertex" if of_vertex else "edge"
            reads.append(Read(node, node.func.attr, key, owner, expects_nan))
    return reads


def compiled_reads(cython: str) -> list[Read]:
    """For a bundle, whose Cython shows only which getters are called."""
    # What `math.isnan(x)` and `math.isfinite(x)` become.
    expects_nan = re.search(r"\((\w+) != \1\)|\) < py_infinity\)", cython) is not None
    return [
        Read(ast.Call(ast.Name(getter), [], []), getter, None, owner, expects_nan)
        for getter in _GETTERS
        for owner in ("vertex", "edge")
        if f".{getter}(" in cython
    ]


def _tests_for_nan(node: ast.AST) -> bool:
    if isinstance(node, ast.Compare):
        return ast.dump(node.left) == ast.dump(node.comparators[0])
    return isinstance(node, ast.Call) and last_name(node.func) in _NAN_TESTS


def constant_of(node: ast.expr | None) -> object:
    value = node.value if isinstance(node, ast.Constant) else None
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def setting_read(node: ast.AST) -> str | None:
    """The name in `context.get_config("name")`."""
    if isinstance(node, ast.Call) and last_name(node) == "get_config()" and node.args:
        key = constant_of(node.args[0])
        return key if isinstance(key, str) else None
    return None


def assignments(nodes: Sequence[ast.AST]) -> list[tuple[str, ast.expr]]:
    pairs: list[tuple[str, ast.expr]] = []
    for node in nodes:
        if isinstance(node, ast.Assign):
            pairs += [(last_name(target), node.value) for target in node.targets]
        elif isinstance(node, ast.AnnAssign) and node.value:
            pairs.append((last_name(node.target), node.value))
    return pairs


def _constants(nodes: Sequence[ast.AST]) -> dict[str, object]:
    constants: dict[str, object] = {}
    for name, value in assignments(nodes):
        constants[name] = None if name in constants else constant_of(value)
    return constants


def _vertex_names(nodes: Sequence[ast.AST]) -> set[str]:
    names = {"vertex()"}
    names.update(name for name, value in assignments(nodes) if last_name(value) == "vertex()")
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name in _VERTEX_PARAMETERS:
            names.update(each.arg for each in node.args.args[_VERTEX_PARAMETERS[node.name] :][:1])
    return names


def last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        return f"{last_name(node.func)}()"
    return str(getattr(node, "attr", getattr(node, "id", "")))
