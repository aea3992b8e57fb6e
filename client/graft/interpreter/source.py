"""Runs the statements that a program's class needs, under the files and lines they came from."""

from __future__ import annotations
import __future__

import ast
import dataclasses
import linecache
import os
import re
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any

from graft.diagnostics import Diagnostic
from graft.errors import CompileError
from graft.excerpts import Listing, bound_names, global_names
from graft.interpreter.syntax import SpecialForms

METHODS = {"pregel": ("Init", "Compute"), "pie": ("Init", "PEval", "IncEval")}


@dataclasses.dataclass(frozen=True)
class Definition:
    """`types` has `vd_type` and `md_type` as the options or the decorator give them, or None."""

    program: type
    model: str
    types: dict[str, Any]


class Source:
    def __init__(self, listing: Listing, options: Mapping[str, Any]) -> None:
        self._listing, self._options = listing, options
        # The listing's line for each line of a file, to report errors as the runtime does.
        self.lines: dict[tuple[str, int], int] = {}
        statements = self._parse()
        self._class = self._choose_class(statements)
        self.class_name = self._class.name
        self._decorator = next(filter(_model_of, self._class.decorator_list), None)
        self._model = str(options.get("model") or _model_of(self._decorator))
        if self._model not in METHODS:
            raise self.error("bad-decorator", "the class needs @pregel or @pie")
        self._code = [self._compile(each) for each in _needed(statements, self._class)]

    def define(self, namespace: dict[str, Any]) -> Definition:
        for code in self._code:
            exec(code, namespace)
        program = namespace[self._class.name]
        for method in METHODS[self._model]:
            if not hasattr(program, method):
                raise self.error("missing-method", f"the class has no method `{method}`")
        given = {name: self._options.get(name) for name in ("vd_type", "md_type")}
        if isinstance(self._decorator, ast.Call):
            written = dict(zip(given, self._decorator.args))
            written.update((each.arg, each.value) for each in self._decorator.keywords if each.arg)
            for name in given.keys() & written.keys():
                given[name] = given[name] or eval(ast.unparse(written[name]), namespace)
        return Definition(program, self._model, given)

    def error(self, code: str, message: str, line: int | None = None) -> CompileError:
        diagnostic = Diagnostic("error", code, message, line=line)
        return CompileError(message, [self._listing.locate(diagnostic)])

    def _parse(self) -> list[ast.stmt]:
        """IPython's lines, such as `%pip install`, are skipped, as the compiler skips them."""
        lines = self._listing.text.split("\n")
        while True:
            try:
                return ast.parse("\n".join(lines)).body
            except SyntaxError as error:
                index = (error.lineno or 1) - 1
                if index >= len(lines) or not re.match(r"\s*[%!?]", lines[index]):
                    raise self.error("syntax-error", error.msg, error.lineno) from None
                lines[index] = re.sub(r"\S.*", "pass", lines[index], count=1)

    def _choose_class(self, statements: list[ast.stmt]) -> ast.ClassDef:
        classes = {each.name: each for each in statements if isinstance(each, ast.ClassDef)}
        if name := self._options.get("class"):
            chosen = [classes[name]] if name in classes else []
        else:
            chosen = [each for each in classes.values() if any(map(_model_of, each.decorator_list))]
            if not chosen and self._options.get("model"):
                chosen = [each for each in classes.values() if _has_init(each)]
        if len(chosen) > 1:
            names = ", ".join(each.name for each in chosen)
            raise self.error("several-programs", f"there are several programs: {names}; name one")
        if not chosen:
            wanted = f"class `{name}`" if name else "@pregel or @pie class"
            raise self.error("no-program", f"there is no {wanted}")
        return chosen[0]

    def _compile(self, statement: ast.stmt) -> CodeType:
        if isinstance(statement, ast.ClassDef):
            statement.decorator_list = [d for d in statement.decorator_list if not _model_of(d)]
        module = ast.fix_missing_locations(SpecialForms().visit(ast.Module([statement], [])))
        first_line = statement.lineno
        file = self._restore_lines(module, first_line)
        try:
            # Annotations are never evaluated.
            code: CodeType = compile(
                module, file, "exec", __future__.annotations.compiler_flag, True
            )
            return code
        except SyntaxError as error:
            line = self.lines.get((file, error.lineno or 0), first_line)
            raise self.error("syntax-error", error.msg, line) from None

    def _restore_lines(self, module: ast.Module, first_line: int) -> str:
        """Numbers the statement's lines as in its own file or cell, and returns that one's name."""
        origin = self.origin(first_line)
        file = _debugger_name(origin)
        numbers: dict[int, int] = {}
        nodes: list[Any] = [node for node in ast.walk(module) if hasattr(node, "lineno")]
        for line in range(min(n.lineno for n in nodes), max(n.end_lineno for n in nodes) + 1):
            place = self.origin(line)
            numbers[line] = place.line or 1
            self.lines.setdefault((file, numbers[line]), line)
            if file.startswith("<graft"):
                _show_to_debuggers(file, numbers[line], place.source_line or "")
        for node in nodes:
            node.lineno, node.end_lineno = numbers[node.lineno], numbers[node.end_lineno]
            if (node.end_lineno, node.end_col_offset) < (node.lineno, node.col_offset):
                node.end_lineno, node.end_col_offset = node.lineno, node.col_offset
        return file

    def origin(self, line: int) -> Diagnostic:
        return self._listing.locate(Diagnostic("", "", "", line=line))


def _debugger_name(origin: Diagnostic) -> str:
    """A file's own name if it holds the line. A cell or a text gets one in `linecache`."""
    file = origin.file or "program"
    linecache.checkcache(os.path.abspath(file))
    saved = (
        linecache.getline(os.path.abspath(file), origin.line or 0) if os.path.isfile(file) else ""
    )
    is_saved = saved and saved.strip() == (origin.source_line or "").strip()
    return os.path.abspath(file) if is_saved else f"<graft> {file}"


def _show_to_debuggers(file: str, number: int, text: str) -> None:
    lines = list(linecache.getlines(file))
    lines += ["\n"] * (number - len(lines))
    lines[number - 1] = f"{text}\n"
    # An entry with no time of change is never checked against the disk.
    linecache.cache[file] = (0, None, lines, file)


def _model_of(decorator: ast.expr | None) -> str | None:
    function = decorator.func if isinstance(decorator, ast.Call) else decorator
    name = getattr(function, "attr", getattr(function, "id", None))
    return name if name in METHODS else None


def _has_init(definition: ast.ClassDef) -> bool:
    return any(getattr(each, "name", None) == "Init" for each in definition.body)


def _needed(statements: list[ast.stmt], program: ast.ClassDef) -> list[ast.stmt]:
    """The class, and what binds or changes the names that it uses, in the order of the source."""
    assigned = {
        name
        for each in statements
        if isinstance(each, (ast.Assign, ast.AnnAssign))
        for name in bound_names(each)
    }
    makers: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        for name in bound_names(statement) | (set(_changed_names(statement)) & assigned):
            makers.setdefault(name, []).append(statement)
    pending = [program, *filter(_imports_all, statements)]
    needed: set[ast.stmt] = set()
    while pending:
        if (statement := pending.pop()) not in needed:
            needed.add(statement)
            pending += (each for name in _used_names(statement) for each in makers.get(name, ()))
    return [statement for statement in statements if statement in needed]


def _used_names(statement: ast.stmt) -> Iterator[str]:
    """With those in a type that is given as text, as in `vd_type="State"`."""
    for names in global_names(ast.unparse(statement)):
        yield from names
    for node in ast.walk(statement) if isinstance(statement, ast.ClassDef) else ():
        types = [node.annotation] if isinstance(node, ast.AnnAssign) else []
        for written in (*types, *filter(_model_of, getattr(node, "decorator_list", ()))):
            yield from re.findall(r"\w+", ast.unparse(written))


def _changed_names(statement: ast.stmt) -> Iterator[str]:
    """`TABLE[key] = value` and `TABLE.append(value)`, outside any function."""
    for node in (
        () if isinstance(statement, (ast.FunctionDef, ast.ClassDef)) else ast.walk(statement)
    ):
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        is_store = isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))
        if (is_call or is_store) and (owner := re.match(r"(\w+)[.\[]", ast.unparse(node))):
            yield owner[1]


def _imports_all(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"
