"""The ways to define an app: from source, from a live class, and from a cell."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import linecache
import os
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from graft.capture import Capture, is_standard
from graft.connection import Client
from graft.diagnostics import Diagnostic
from graft.errors import InputError, ServerError, warn_of
from graft.excerpts import (
    Excerpt,
    Listing,
    bound_names,
    find_definition,
    global_names,
    namespace_of,
    values_of,
)
from graft.project.files import SourceFile, names_a_file
from graft.udf.app import App
from graft.udf.type_names import spell_type


def compile_udf(
    source: str | os.PathLike[str],
    *,
    class_name: str | None = None,
    client: Client | None = None,
    **options: Any,
) -> App:
    """Compiles a module, given as text or as a path. `options` are those of /udf/compile."""
    app = load_udf(source, class_name=class_name, client=client, **options)
    app.compile()
    return app


def load_udf(
    source: str | os.PathLike[str],
    *,
    class_name: str | None = None,
    client: Client | None = None,
    **options: Any,
) -> App:
    """The same, but compiles on first use, which `engine="python"` is not."""
    return app_from_source(source, {"class": class_name, **options}, client)


def pregel(vd_type: Any = None, md_type: Any = None, **options: Any) -> Any:
    """Compiles a class with `Init`, `Compute` and perhaps `Combine`, and what it uses.

    A type is Python's, as an object or as text. One that is left out is inferred.
    """
    return _decorator("pregel", vd_type, md_type, options)


def pie(vd_type: Any = None, md_type: Any = None, **options: Any) -> Any:
    """Compiles a class with `Init`, `PEval` and `IncEval`, and what it uses."""
    return _decorator("pie", vd_type, md_type, options)


def app_from_source(
    source: str | os.PathLike[str], options: Mapping[str, Any], client: Client | None = None
) -> App:
    origin, text = "udf.py", str(source)
    if names_a_file(source):
        origin, text = os.fspath(source), SourceFile.read(Path(source)).text
    listing = Listing()
    listing.add(Excerpt.whole(origin, text))
    return App(lambda: listing, origin, options, client)


def app_from_cell(cell: Excerpt, namespace: Mapping[str, Any], options: Mapping[str, Any]) -> App:
    """What the cell's classes use and the cell does not define comes from `namespace`."""
    try:
        statements = ast.parse(cell.text).body
        wanted = _undefined_names(statements) - _declared_names(cell)
    except (SyntaxError, ValueError, RecursionError):
        # The server words the error.
        statements, wanted = [], set()
    warn_of(_never_run(cell, statements))
    return App(
        lambda: Capture(_is_own).module(cell, values_of(wanted, namespace)), cell.origin, options
    )


def _decorator(model: str, vd_type: Any, md_type: Any, options: dict[str, Any]) -> Any:
    client, frame = options.pop("client", None), sys._getframe(2)
    is_bare = isinstance(vd_type, type) and hasattr(vd_type, "Init") and md_type is None
    scope = ChainMap(dict(frame.f_locals), frame.f_globals)
    classes: dict[str, Any] = {}
    options["model"] = model
    for name, kind in () if is_bare else (("vd_type", vd_type), ("md_type", md_type)):
        options[name] = None if kind is None else spell_type(kind, scope, classes)

    def decorate(cls: type, frame: FrameType | None = None) -> App:
        frame = frame or sys._getframe(1)
        excerpt = find_definition(cls)
        if excerpt is None:
            raise InputError(
                f"no method of {cls.__name__} has source that can be found; define the class in a "
                "file or a notebook, or give its text to graft.compile_udf"
            )
        excerpt = _without_decorator(excerpt)
        early, late = global_names(excerpt.text)
        late -= _declared_names(excerpt) | {cls.__name__}
        # As in Python, the class body sees today's values and the methods those of each run.
        fixed = {**classes, **values_of(early, ChainMap(dict(frame.f_locals), frame.f_globals))}

        def capture() -> Listing:
            return Capture(_is_own).module(excerpt, fixed, values_of(late, namespace_of(cls)))

        app = App(capture, excerpt.origin, {"class": cls.__name__, **options}, client)
        if not _awaits_definitions(capture(), frame):
            # `engine="python"` needs no server. Any other use asks again, and raises.
            with contextlib.suppress(ServerError):
                app.compile()
        return app

    return decorate(vd_type, frame) if is_bare else decorate


def _is_own(definition: Any) -> bool:
    package = (definition.__module__ or "").partition(".")[0]
    return package not in ("graft", "graphscope") and not is_standard(definition)


def _without_decorator(excerpt: Excerpt) -> Excerpt:
    """Its arguments may be variables; their values go to the server as options."""
    node = ast.parse(excerpt.text).body[0]
    assert isinstance(node, ast.ClassDef)
    lines = list(excerpt.lines)
    for decorator in node.decorator_list[-1:]:
        for index in range(decorator.lineno - 1, node.lineno - 1):
            lines[index] = dataclasses.replace(lines[index], text="")
    return Excerpt(excerpt.origin, tuple(lines))


def _awaits_definitions(listing: Listing, frame: FrameType) -> bool:
    """Whether the file or cell goes on to define something that the class uses."""
    missing = _undefined_names(ast.parse(listing.text).body)
    rest = "".join(linecache.getlines(frame.f_code.co_filename))
    try:
        statements = ast.parse(rest).body
    except SyntaxError:
        return False
    later = (each for each in statements if (each.end_lineno or 0) >= frame.f_lineno)
    return any(missing & bound_names(statement) for statement in later)


def _undefined_names(statements: list[ast.stmt]) -> set[str]:
    """The names that the classes use, through helpers too, and that no statement binds."""
    binders: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        for name in bound_names(statement):
            binders.setdefault(name, []).append(statement)
    pending: list[ast.stmt] = [each for each in statements if isinstance(each, ast.ClassDef)]
    used: set[str] = set()
    while pending:
        early, late = global_names(ast.unparse(pending.pop()))
        for name in (early | late) - used:
            used.add(name)
            pending += binders.get(name, ())
    return used - binders.keys()


def _declared_names(excerpt: Excerpt) -> set[str]:
    """`graphscope.declare(graphscope.Vertex, x)` makes `x` a local, though not to Python."""
    return {
        node.args[1].id
        for node in ast.walk(ast.parse(excerpt.text))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).rpartition(".")[2] == "declare"
        and len(node.args) == 2
        and isinstance(node.args[1], ast.Name)
    }


def _never_run(cell: Excerpt, statements: list[ast.stmt]) -> Iterator[Diagnostic]:
    for statement in statements:
        is_expression = isinstance(statement, (ast.Expr, ast.Assign))
        calls = [each for each in ast.walk(statement) if isinstance(each, ast.Call)]
        runs_app = any(ast.unparse(call.func).endswith(".run") for call in calls)
        if is_expression and calls and (runs_app or isinstance(statement, ast.Expr)):
            message = "a %%udf cell is compiled, not run, so this statement has no effect"
            line = cell.lines[statement.lineno - 1].number
            hint = "move it to the next cell"
            yield Diagnostic("warning", "not-run", message, cell.origin, line, hint=hint)
