"""Which of the changed statements a trial has run. It says nothing of the others."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import difflib
import inspect
import sys
from collections.abc import Collection, Iterator, Mapping
from types import FrameType
from typing import Any

from graft.diagnostics import split_lines
from graft.trial.job import File

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# The line that stands for a file's import.
IMPORT = 0


@contextlib.contextmanager
def tracing(imported: Mapping[str, File], lines: dict[File, set[int]]) -> Iterator[None]:
    """Adds the lines that run in the changed files."""

    def on_line(frame: FrameType, *_: Any) -> Any:
        lines.setdefault(imported[frame.f_code.co_filename], set()).add(frame.f_lineno)
        return on_line

    def on_call(frame: FrameType, *_: Any) -> Any:
        file = imported.get(frame.f_code.co_filename)
        is_changed = file and file.is_changed
        return on_line if is_changed and frame.f_code.co_flags & inspect.CO_OPTIMIZED else None

    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(earlier)


@dataclasses.dataclass(frozen=True)
class Statement:
    """`scope` names the class and function around it. It has run if one of `lines` has."""

    scope: str
    lines: Collection[int]


def changed_statements(file: File) -> list[Statement]:
    """In the new text, but for imports. A removed line counts as the function that had it."""
    old, new = (split_lines(each.removeprefix("\ufeff")) for each in (file.old, file.new))
    written: set[int] = set()
    gaps: set[int] = set()
    for tag, _, _, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag == "delete":
            gaps.add(start)
        elif tag != "equal":
            written.update(range(start + 1, end + 1))
    return list(_changed_below(ast.parse("\n".join(new)), "", False, written, gaps))


def _changed_below(
    parent: ast.AST, scope: str, in_function: bool, written: set[int], gaps: set[int]
) -> Iterator[Statement]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.expr, ast.Import, ast.ImportFrom)):
            continue
        is_function = isinstance(node, _FUNCTIONS)
        is_scope = is_function or isinstance(node, ast.ClassDef)
        inner = f"{scope}.{getattr(node, 'name', '')}".lstrip(".") if is_scope else scope
        if isinstance(node, ast.stmt):
            start = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            lines = range(start, (node.end_lineno or start) + 1)
            body = getattr(node, "body", None)
            own = range(start, max(body[0].lineno, start + 1)) if body else lines
            if not written.isdisjoint(own) or not gaps.isdisjoint(
                lines if is_function else own[:-1]
            ):
                yield Statement(inner, lines if in_function or is_function else [IMPORT])
        yield from _changed_below(node, inner, in_function or is_function, written, gaps)
