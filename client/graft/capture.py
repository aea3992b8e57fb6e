"""Turning live classes and functions back into one module of source.

A class in a notebook uses constants and helpers from other cells. The server runs nothing, so
it must be sent those too: constants as their present values, helpers as their source.
"""

from __future__ import annotations

import ast
import dataclasses
import inspect
import math
import sys
import sysconfig
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from graft.diagnostics import Diagnostic
from graft.errors import CompileError
from graft.excerpts import Excerpt, Listing, find_definition, namespace_of, values_of
from graft.key_reads import Reads, keys_read, part_read, unread_constants
from graft.udf.type_names import spell_alias


@dataclasses.dataclass
class Capture:
    """Collects what excerpts use, so that each definition precedes its first use.

    `is_own` tells a class or function to copy from one to import. With `strict`, a value that
    has no source is an error; without, its name is left undefined.
    """

    is_own: Callable[[Any], bool]
    strict: bool = True
    _listing: Listing = dataclasses.field(default_factory=Listing)
    _bound: dict[str, Any] = dataclasses.field(default_factory=dict)
    _faults: list[Diagnostic] = dataclasses.field(default_factory=list)
    _excerpts: list[Excerpt] = dataclasses.field(default_factory=list)
    # The dicts of which only a part is sent: for each name, the keys that are read.
    _reads: Mapping[str, Reads] | None = None
    _sources: Sequence[str] = ()

    def module(
        self, excerpt: Excerpt, *scopes: Mapping[str, Any], keep_line_numbers: bool = True
    ) -> Listing:
        """The excerpt, below a definition of each name in `scopes`."""
        if self._reads is None:  # a first pass finds all the code that is sent
            survey = Capture(self.is_own, self.strict, _reads={})
            survey._bind_all(excerpt, scopes)
            self._sources = [each.text for each in (*survey._excerpts, excerpt)]
            self._reads = keys_read(self._sources, survey._bound)
        self._bind_all(excerpt, scopes)
        if self._faults:
            raise CompileError("a name cannot be sent to the server", self._faults)
        self._listing.add(excerpt, keep_line_numbers=keep_line_numbers)
        return self._listing

    def _bind_all(self, user: Excerpt, scopes: Iterable[Mapping[str, Any]]) -> None:
        for scope in scopes:
            for name, value in scope.items():
                self._bind(user, name, value)

    def _bind(self, user: Excerpt, name: str, value: Any) -> None:
        if name in self._bound:
            other = self._bound[name]
            if other is not value and (_literal(value) or 0) != (_literal(other) or 1):
                self._fault(user, name, "has another value in code that is sent with it", "rename")
            return
        self._bound[name] = value
        definition = inspect.unwrap(value) if inspect.isroutine(value) else value
        if (literal := _literal(part_read(value, (self._reads or {}).get(name)))) is not None:
            self._listing.add_generated(f"{name} = {literal}", user.point_at(name))
        elif isinstance(definition, (FunctionType, type)) and self.is_own(definition):
            self._copy(user, name, value, definition)
        elif self.strict and (alias := spell_alias(value)):
            text, named = alias
            self._bind_all(user, [named])
            self._listing.add_generated(f"{name} = {text!r}", user.point_at(name))
        elif statement := _import_of(name, value):
            self._listing.add_generated(statement, user.point_at(name))
        elif self.strict and not user.only_annotates_with(name):
            self._fault(user, name, f"is a {type(value).__name__}, which cannot be sent", "convert")

    def _copy(self, user: Excerpt, name: str, value: Any, definition: Any) -> None:
        if definition.__name__ not in (name, "<lambda>"):
            self._bind(user, definition.__name__, value)
            self._listing.add_generated(f"{name} = {definition.__name__}", user.point_at(name))
            return
        if statement := _named_tuple(name, definition):
            self._listing.add_generated(statement, user.point_at(name))
            return
        excerpt = find_definition(definition)
        if excerpt is None:
            if self.strict:
                self._fault(user, name, "has no source that can be found", "define")
            return
        if self.strict and _has_unwritten_wrapper(value, excerpt):
            self._fault(user, name, "is wrapped by a call, which cannot be sent", "decorate")
        if definition.__name__ == "<lambda>":
            excerpt = excerpt.assigned_to(name)
        if isinstance(definition, FunctionType):
            excerpt = _with_computed_defaults(excerpt, definition)
        elif self.strict:
            excerpt = _with_present_constants(excerpt, definition, self._sources)
        namespace = namespace_of(definition)
        for used, used_value in values_of(excerpt.free_names() - {name}, namespace).items():
            self._bind(excerpt, used, used_value)
        self._excerpts.append(excerpt)
        self._listing.add(excerpt)

    def _fault(self, user: Excerpt, name: str, problem: str, remedy: str) -> None:
        self._faults.append(
            dataclasses.replace(
                user.point_at(name),
                severity="error",
                code="cannot-capture",
                message=f"`{name}` {problem}",
                hint=_REMEDIES[remedy],
            )
        )


_REMEDIES = {
    "rename": "rename one of the two",
    "convert": "use numbers, text, and tuples, lists, sets and dicts of them, "
    "or make the value in the program's class",
    "define": "define it with `def` or `class`, in a cell or a file",
    "decorate": "write the wrapper as a decorator above the `def`",
}


def _with_computed_defaults(excerpt: Excerpt, function: FunctionType) -> Excerpt:
    """A default was computed at the `def`, from names that may since have changed or gone."""
    arguments = next(
        node for node in ast.walk(ast.parse(excerpt.text)) if isinstance(node, ast.arguments)
    )
    written = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
    held = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for node, value in reversed(list(zip(written, held))):
        if not isinstance(node, ast.Constant) and (literal := _literal(value)) is not None:
            excerpt = excerpt.replacing(node, literal)
    return excerpt


def _with_present_constants(excerpt: Excerpt, cls: type, sources: Sequence[str]) -> Excerpt:
    """`Settings.ROUNDS = 3` in a later cell counts. A record's or an enumeration's are fixed."""
    if type(cls) is not type or dataclasses.is_dataclass(cls):
        return excerpt
    definition = ast.parse(excerpt.text).body[0]
    assert isinstance(definition, ast.ClassDef)
    unread = unread_constants(definition, sources)
    for statement in reversed(definition.body):
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            is_unread = {*_names_set(statement)} <= unread
            if (literal := "None" if is_unread else _present_literal(cls, target)) is not None:
                excerpt = excerpt.replacing(statement.value, literal)
    return excerpt


def _names_set(statement: ast.Assign | ast.AnnAssign) -> list[str]:
    """A target that is more than a name gives its text, which is no name."""
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return list(map(ast.unparse, targets))


def _present_literal(cls: type, target: ast.expr) -> str | None:
    if isinstance(target, ast.Name):
        return _literal(vars(cls).get(target.id, ...))
    items = [_present_literal(cls, item) for item in getattr(target, "elts", ())]
    known = [item for item in items if item is not None]
    return _display(tuple, known) if items and len(known) == len(items) else None


def _named_tuple(name: str, cls: Any) -> str | None:
    """The statement that makes a class of `collections.namedtuple`."""
    if "_field_defaults" not in vars(cls) or getattr(cls, "__annotations__", None):
        return None
    defaults = _literal(tuple(cls._field_defaults.values()))
    return defaults and (
        f"import collections as _collections; {name} = "
        f"_collections.namedtuple({name!r}, {cls._fields!r}, defaults={defaults}, rename=True)"
    )


def _has_unwritten_wrapper(value: Any, excerpt: Excerpt) -> bool:
    """After `f = wrapper(f)`, the source of `f` no longer tells what it does."""
    wrappers = 0
    while inspect.isroutine(value) and hasattr(value, "__wrapped__"):
        wrappers, value = wrappers + 1, value.__wrapped__
    return wrappers > len(getattr(ast.parse(excerpt.text).body[0], "decorator_list", ()))


def is_standard(definition: Any) -> bool:
    """Whether a class or function comes with Python."""
    module = sys.modules.get(definition.__module__)
    if module is None or module.__name__ == "__main__":
        return False
    if not (file := getattr(module, "__file__", None)):
        return module.__name__ in sys.builtin_module_names
    path = Path(file)
    return path.is_relative_to(sysconfig.get_path("stdlib")) and "site-packages" not in path.parts


def _literal(value: Any, depth: int = 0) -> str | None:
    """An expression for a plain value. A subclass may behave otherwise, so types are exact."""
    kind = type(value)
    if kind.__module__ == "numpy" and getattr(value, "shape", None) == ():
        return _literal(value.item(), depth + 1) if depth < 50 else None
    if kind is float and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or kind in (bool, int, float, complex, str, bytes, range):
        return repr(value)
    if kind not in (tuple, list, set, frozenset, dict) or depth > 50:
        return None
    items = []
    for item in [part for pair in value.items() for part in pair] if kind is dict else value:
        if (literal := _literal(item, depth + 1)) is None:
            return None
        items.append(literal)
    return _display(kind, items)


def _display(kind: type, items: list[str]) -> str:
    if kind is dict:
        return "{" + ", ".join(map("{}: {}".format, items[::2], items[1::2])) + "}"
    if kind is list:
        return f"[{', '.join(items)}]"
    if kind is tuple:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    # Sorted, or the hash seed would change the source and defeat every cache.
    members = "{" + ", ".join(sorted(items)) + "}" if items else ""
    return members if kind is set and items else f"{kind.__name__}({members})"


def _import_of(name: str, value: Any) -> str | None:
    if isinstance(value, ModuleType):
        return f"import {name}" if value.__name__ == name else f"import {value.__name__} as {name}"
    own_name, home = getattr(value, "__name__", None), getattr(value, "__module__", None)
    if home is None and inspect.isbuiltin(value):  # `random.random` is a bound method
        home = type(value.__self__).__module__
    if not isinstance(own_name, str) or not isinstance(home, str) or home == "__main__":
        return None
    # The shortest public path to it: `heapq` for `_heapq`, `torch.nn` for `torch.nn.modules.conv`.
    parts = home.lstrip("_").split(".")
    for module in (*(".".join(parts[: end + 1]) for end in range(len(parts))), home):
        if vars(sys.modules.get(module, ModuleType(""))).get(own_name) is value:
            alias = "" if own_name == name else f" as {name}"
            return f"from {module} import {own_name}{alias}"
    return None
