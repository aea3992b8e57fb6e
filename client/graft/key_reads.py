"""Which keys of a dict some code reads, so that the rest, a password perhaps, is never sent."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from typing import Any, Optional

# For each key that is read, what is read of its value. None stands for all of it.
Reads = Optional[dict[Any, "Reads"]]
_UNKNOWN = object()


def keys_read(sources: Iterable[str], values: Mapping[str, Any]) -> dict[str, Reads]:
    """For the dicts among `values`, by name."""
    found: dict[str, Reads] = {}
    names = {name for name, value in values.items() if type(value) is dict}
    for source in sources if names else ():
        tree = ast.parse(source)
        parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        local = {node.arg for node in parents if isinstance(node, ast.arg)} | {
            node.id for node in parents if isinstance(node, ast.Name) and not _is_load(node)
        }
        constants = {name: value for name, value in values.items() if name not in local}
        for node in parents:
            if isinstance(node, ast.Name) and node.id in names:
                reads = _reads_at(node, parents, constants)
                found[node.id] = _merged(found[node.id], reads) if node.id in found else reads
    return found


def part_read(value: Any, reads: Reads) -> Any:
    if reads == {} and type(value) is not dict:  # only its key is sought
        return None
    if reads is None or type(value) is not dict:
        return value
    return {key: part_read(item, reads[key]) for key, item in value.items() if key in reads}


def _is_load(node: ast.Name | ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Load)


def _merged(first: Reads, second: Reads) -> Reads:
    if first is None or second is None:
        return None
    both = {key: _merged(first[key], second[key]) for key in first.keys() & second.keys()}
    return {**first, **second, **both}


def _reads_at(
    node: ast.AST, parents: Mapping[ast.AST, ast.AST], constants: Mapping[str, Any]
) -> Reads:
    """What the code around an expression reads of it."""
    user = parents[node]
    if isinstance(user, ast.Subscript) and user.value is node and _is_load(user):
        key = _key(user.slice, constants)
    elif isinstance(user, ast.Attribute) and user.attr == "get":
        method, user = user, parents[user]
        is_call = isinstance(user, ast.Call) and user.func is method and user.args
        key = _key(user.args[0], constants) if isinstance(user, ast.Call) and is_call else _UNKNOWN
    elif isinstance(user, ast.Compare) and user.comparators == [node]:
        is_search = isinstance(user.ops[0], (ast.In, ast.NotIn))
        key = _key(user.left, constants) if is_search else _UNKNOWN
        return None if key is _UNKNOWN else {key: {}}
    else:
        return None
    return None if key is _UNKNOWN else {key: _reads_at(user, parents, constants)}


def _key(node: ast.expr, constants: Mapping[str, Any]) -> Any:
    if isinstance(node, ast.Name):
        key = constants.get(node.id, _UNKNOWN)
    else:
        key = node.value if isinstance(node, ast.Constant) else _UNKNOWN
    # The program takes b"key" for "key".
    return key if type(key) in (str, int) else _UNKNOWN
