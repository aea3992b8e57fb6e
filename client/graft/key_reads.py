"""What code reads of a dict or a class, so that the rest, a password perhaps, is never sent."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Optional

# For each key that is read, what is read of its value. None stands for all of it.
Reads = Optional[dict[Any, "Reads"]]
_NOTHING: Reads = {}
_UNKNOWN = object()
_REFLECTION = {"getattr", "hasattr", "vars", "dir", "__dict__", "attrgetter", "getmembers"}


def keys_read(sources: Iterable[str], values: Mapping[str, Any]) -> dict[str, Reads]:
    """For the dicts among `values`, by name."""
    names = {name for name, value in values.items() if type(value) is dict}
    if not names:
        return {}
    code = _Code(
        ast.Module([each for text in sources for each in ast.parse(text).body], []), values
    )
    return {name: code.reads_of(name, code.tree) for name in names & code.names}


def unread_constants(definition: ast.ClassDef, sources: Sequence[str]) -> set[str]:
    """The names in a class of settings that no code spells again. `sources` hold the class too."""
    words = Counter(re.findall(r"\w+", " ".join(sources)))
    is_base = re.search(rf"class \w+\([^)]*\b{definition.name}\b", " ".join(sources))
    has_methods = any(isinstance(each, ast.FunctionDef) for each in definition.body)
    if is_base or has_methods or definition.bases or words.keys() & _REFLECTION:
        return set()
    return {word for word, count in words.items() if count == 1 and not word.startswith("__")}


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


class _Code:
    """Follows a dict through subscripts, local variables and the parameters of helpers."""

    def __init__(self, tree: ast.Module, values: Mapping[str, Any]) -> None:
        self.tree = tree
        self._parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }
        names = [node for node in self._parents if isinstance(node, ast.Name)]
        self.names = {node.id for node in names}
        variables = {node.id for node in names if not _is_load(node)}
        variables |= {node.arg for node in self._parents if isinstance(node, ast.arg)}
        self._constants = {name: value for name, value in values.items() if name not in variables}
        defs = [node for node in self._parents if isinstance(node, ast.FunctionDef)]
        counts = Counter([*variables, *(node.name for node in defs)])
        self._helpers = {
            node.name: node
            for node in defs
            if counts[node.name] == 1 and not node.decorator_list and self._parents[node] is tree
        }
        self._followed: dict[tuple[str, ast.AST], Reads] = {}

    def reads_of(self, name: str, scope: ast.AST) -> Reads:
        if (name, scope) not in self._followed:
            self._followed[name, scope] = None  # what a recursion reads
            uses = (each for each in ast.walk(scope) if name in _names_in(each))
            self._followed[name, scope] = functools.reduce(_merged, map(self._use, uses), _NOTHING)
        return self._followed[name, scope]

    def _use(self, node: ast.AST) -> Reads:
        if not isinstance(node, ast.Name):
            return None
        is_assigned = not _is_load(node) and isinstance(self._parents[node], ast.Assign)
        return _NOTHING if is_assigned else self._reads_at(node)

    def _reads_at(self, node: ast.AST) -> Reads:
        """What the code around an expression reads of it."""
        user = self._parents[node]
        if isinstance(user, ast.Subscript) and user.value is node and _is_load(user):
            return self._reads_by(user.slice, user)
        if isinstance(user, ast.Attribute) and user.attr == "get":
            call = self._parents[user]
            if isinstance(call, ast.Call) and call.func is user and call.args:
                return self._reads_by(call.args[0], call)
        if isinstance(user, ast.Compare) and user.comparators == [node]:
            is_search = isinstance(user.ops[0], (ast.In, ast.NotIn))
            key = _key(user.left, self._constants) if is_search else _UNKNOWN
            return None if key is _UNKNOWN else {key: _NOTHING}
        variable = self._local_given(user) or self._parameter_given(node, user)
        return self.reads_of(*variable) if variable else None

    def _reads_by(self, index: ast.expr, item: ast.AST) -> Reads:
        key = _key(index, self._constants)
        return None if key is _UNKNOWN else {key: self._reads_at(item)}

    def _local_given(self, user: ast.AST) -> tuple[str, ast.AST] | None:
        if not isinstance(user, ast.Assign) or len(user.targets) > 1:
            return None
        scope: ast.AST = user
        while not isinstance(scope, (ast.FunctionDef, ast.ClassDef, ast.Module)):
            scope = self._parents[scope]
        target = user.targets[0]
        is_local = isinstance(scope, ast.FunctionDef)
        return (target.id, scope) if is_local and isinstance(target, ast.Name) else None

    def _parameter_given(self, node: ast.AST, user: ast.AST) -> tuple[str, ast.AST] | None:
        call = self._parents[user] if isinstance(user, ast.keyword) else user
        if not isinstance(call, ast.Call) or any(isinstance(a, ast.Starred) for a in call.args):
            return None
        helper = self._helpers.get(getattr(call.func, "id", ""))
        if helper is None:
            return None
        takes = helper.args
        given = dict(zip(call.args, (each.arg for each in (*takes.posonlyargs, *takes.args))))
        named = {each.arg for each in (*takes.args, *takes.kwonlyargs)}
        given.update((each.value, each.arg) for each in call.keywords if each.arg in named)
        return next(((name, helper) for value, name in given.items() if value is node), None)


def _names_in(node: ast.AST) -> Sequence[str]:
    if isinstance(node, (ast.Global, ast.Nonlocal)):
        return node.names
    return [node.id] if isinstance(node, ast.Name) else []


def _key(node: ast.expr, constants: Mapping[str, Any]) -> Any:
    if isinstance(node, ast.Name):
        key = constants.get(node.id, _UNKNOWN)
    else:
        key = node.value if isinstance(node, ast.Constant) else _UNKNOWN
    # The program takes b"key" for "key".
    return key if type(key) in (str, int) else _UNKNOWN
