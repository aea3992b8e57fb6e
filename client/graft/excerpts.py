"""Pieces of source that remember the cell or file they came from."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import functools
import inspect
import linecache
import re
import symtable
import sys
from collections import ChainMap
from collections.abc import Iterable, Mapping
from types import FunctionType
from typing import Any

from graft.diagnostics import Diagnostic, split_lines


def cell_name(filename: str) -> str | None:
    """`Cell In[3]`, if IPython compiled a cell under this file name."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    label = shell.compile.format_code_name(filename) if shell else None
    return " ".join(label) if label else None


@dataclasses.dataclass(frozen=True)
class Line:
    """`text` is what is sent; a column in it plus `shift` is one in `original`."""

    text: str
    original: str
    number: int
    shift: int = 0


@dataclasses.dataclass(frozen=True)
class Excerpt:
    origin: str
    lines: tuple[Line, ...]

    @classmethod
    def whole(cls, origin: str, text: str, first_line: int = 1) -> Excerpt:
        lines = enumerate(split_lines(text.removeprefix("\ufeff")), first_line)
        return cls(origin, tuple(Line(line, line, number) for number, line in lines))

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def assigned_to(self, name: str) -> Excerpt:
        """For an expression: the statement that gives it a name."""
        lines, opening = list(self.lines), f"{name} = ("
        first = lines[0]
        lines[0] = Line(
            opening + first.text, first.original, first.number, first.shift - len(opening)
        )
        lines[-1] = dataclasses.replace(lines[-1], text=lines[-1].text + ")")
        return Excerpt(self.origin, tuple(lines))

    def replacing(self, node: ast.expr, text: str) -> Excerpt:
        first, last = self.lines[node.lineno - 1], self.lines[(node.end_lineno or 0) - 1]
        before = first.text.encode()[: node.col_offset].decode()
        after = last.text.encode()[node.end_col_offset :].decode()
        line = dataclasses.replace(first, text=before + text + after)
        lines = *self.lines[: node.lineno - 1], line, *self.lines[node.end_lineno :]
        return Excerpt(self.origin, lines)

    def free_names(self) -> frozenset[str]:
        early, late = global_names(self.text)
        return early | late

    def only_annotates_with(self, name: str) -> bool:
        nodes = list(ast.walk(ast.parse(self.text)))
        hints = (getattr(node, "annotation", getattr(node, "returns", None)) for node in nodes)
        in_hints = {part for hint in hints if hint for part in ast.walk(hint)}
        uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
        return bool(uses) and in_hints.issuperset(uses)

    def point_at(self, name: str) -> Diagnostic:
        """A blank diagnostic at the first use of a global name."""
        line, start = self._first_uses.get(name, (self.lines[0], 0))
        column = len(line.text.encode()[:start].decode()) + line.shift + 1
        place = self.origin, line.number, column, line.number, column + len(name)
        return Diagnostic("", "", "", *place, source_line=line.original)

    @functools.cached_property
    def _first_uses(self) -> dict[str, tuple[Line, int]]:
        names = [node for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Name)]
        names.sort(key=lambda node: (node.lineno, node.col_offset), reverse=True)
        return {node.id: (self.lines[node.lineno - 1], node.col_offset) for node in names}


class Listing:
    """A module put together from excerpts, which can lead a position back to its origin."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._origins: dict[int, tuple[str, Line] | Diagnostic] = {}

    @property
    def text(self) -> str:
        return "\n".join(self._texts) + "\n"

    def add(self, excerpt: Excerpt, *, keep_line_numbers: bool = False) -> None:
        if self._texts:
            self._texts.append("")
        if keep_line_numbers:
            self._texts += [""] * (excerpt.lines[0].number - 1 - len(self._texts))
        for line in excerpt.lines:
            self._texts.append(line.text)
            self._origins[len(self._texts)] = excerpt.origin, line

    def add_generated(self, statement: str, use: Diagnostic) -> None:
        """A line that the user never wrote; what is said of it is shown at `use`."""
        self._texts.append(statement)
        self._origins[len(self._texts)] = use

    def locate(self, diagnostic: Diagnostic) -> Diagnostic:
        if diagnostic.code == "python-object":
            message = re.sub(r"\bline (\d+)", self._spell_line, diagnostic.message)
            diagnostic = dataclasses.replace(diagnostic, message=message)
        origin = self._origins.get(diagnostic.line or 0)
        if origin is None:
            return dataclasses.replace(
                diagnostic, file=None, line=None, column=None, end_line=None, end_column=None
            )
        if isinstance(origin, Diagnostic):
            said = "severity", "code", "message", "hint"
            return dataclasses.replace(origin, **{name: getattr(diagnostic, name) for name in said})
        file, line = origin
        first, last = diagnostic.line or 0, diagnostic.end_line
        return dataclasses.replace(
            diagnostic,
            file=file,
            line=line.number,
            column=diagnostic.column and max(diagnostic.column + line.shift, 1),
            end_line=last and last - first + line.number,
            end_column=diagnostic.end_column and diagnostic.end_column + line.shift,
            source_line=line.original,
        )

    def _spell_line(self, mention: re.Match[str]) -> str:
        origin = self._origins.get(int(mention[1]))
        if origin is None:
            return mention[0]
        return f"line {origin.line if isinstance(origin, Diagnostic) else origin[1].number}"


def bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return {statement.name}
    symbols = symtable.symtable(ast.unparse(statement), "<cell>", "exec").get_symbols()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


@functools.lru_cache(maxsize=256)
def global_names(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that source reads while it is being defined, and those it reads later."""
    early, late = set[str](), set[str]()

    def visit(table: symtable.SymbolTable, names: set[str]) -> None:
        in_class = table.get_type() == "class"
        for symbol in table.get_symbols():
            # In a class, `K = K` reads the global.
            if symbol.is_referenced() and (symbol.is_global() or in_class):
                names.add(symbol.get_name())
        for child in table.get_children():
            visit(child, names if child.get_type() == "class" else late)

    visit(symtable.symtable(source, "<excerpt>", "exec"), early)
    return frozenset(early), frozenset(late)


def values_of(names: Iterable[str], namespace: Mapping[str, Any]) -> dict[str, Any]:
    """A name that is missing is a built-in, or the server's to report."""
    return {name: namespace[name] for name in sorted(names) if name in namespace}


def namespace_of(definition: FunctionType | type) -> Mapping[str, Any]:
    """What the names in a function, or in a class's methods, stand for now."""
    functions = [definition] if isinstance(definition, FunctionType) else _methods(definition)
    enclosed = {}
    for function in functions:
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with contextlib.suppress(ValueError):
                enclosed[name] = cell.cell_contents
    module = functions[0].__globals__ if functions else vars(sys.modules[definition.__module__])
    return ChainMap(enclosed, module)


def find_definition(definition: FunctionType | type) -> Excerpt | None:
    """The source of a function or class, moved to the left margin.

    `inspect.getsource` finds no class in a notebook, so a class is found through a method, and one
    with no methods by its name.
    """
    if isinstance(definition, FunctionType):
        code = definition.__code__
        return _find(code.co_filename, code.co_firstlineno, code.co_name, ast.AST)
    codes = [method.__code__ for method in _methods(definition)]
    places: list[tuple[str, int | None]] = [(c.co_filename, c.co_firstlineno) for c in codes]
    for filename, line in places or [(each, None) for each in _files_of(definition.__module__)]:
        if excerpt := _find(filename, line, definition.__name__, ast.ClassDef):
            return excerpt
    return None


def _files_of(module: str) -> list[str]:
    """A module's file, or a notebook's cells from the latest back."""
    if file := getattr(sys.modules.get(module), "__file__", None):
        return [file]
    cells = {name: cell_name(name) for name in linecache.cache} if module == "__main__" else {}
    numbers = {name: int(re.sub(r"\D", "", cell) or 0) for name, cell in cells.items() if cell}
    return sorted(numbers, key=numbers.__getitem__, reverse=True)


def _methods(cls: type) -> list[FunctionType]:
    members = (getattr(member, "__func__", member) for member in vars(cls).values())
    functions = (inspect.unwrap(each) for each in members if isinstance(each, FunctionType))
    # Those that a data class or a named tuple is given are written elsewhere.
    return [
        each
        for each in functions
        if each.__qualname__.startswith(f"{cls.__qualname__}.")
        and each.__globals__.get("__name__") == cls.__module__
        and each.__code__.co_filename != "<string>"
    ]


def _find(filename: str, line: int | None, name: str, kind: type[ast.AST]) -> Excerpt | None:
    linecache.checkcache(filename)
    source = "".join(linecache.getlines(filename))
    try:
        tree = _parse(source)
    except SyntaxError:
        return None
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.Lambda))
        and isinstance(node, kind)
        and getattr(node, "name", "<lambda>") == name
        and (_first_line(node) == line or kind is ast.ClassDef)
        and (line is None or _first_line(node) <= line <= (node.end_lineno or 0))
    ]
    if len(found) != 1:
        return None
    return _cut(cell_name(filename) or filename, split_lines(source), found[0])


@functools.lru_cache(maxsize=64)
def _parse(source: str) -> ast.Module:
    return ast.parse(source)


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _cut(origin: str, source: list[str], node: ast.stmt | ast.expr) -> Excerpt:
    first, last = _first_line(node), node.end_lineno or node.lineno
    margin = source[node.lineno - 1].encode()[: node.col_offset].decode()
    # The later lines of a string are its value, and keep their margin.
    in_strings = {
        number
        for each in ast.walk(node)
        if isinstance(each, (ast.Constant, ast.JoinedStr))
        for number in range(each.lineno + 1, (each.end_lineno or 0) + 1)
    }
    lines = []
    for number in range(first, last + 1):
        text = original = source[number - 1]
        if number == last and isinstance(node, ast.expr):
            text = text.encode()[: node.end_col_offset].decode()
        shift = len(margin) if text.startswith(margin) and number not in in_strings else 0
        lines.append(Line(text[shift:], original, number, shift))
    return Excerpt(origin, tuple(lines))
