"""The `%%udf` cell magic."""

# IPython's decorators have no annotations.
# mypy: disable-error-code="no-untyped-call, untyped-decorator"

from __future__ import annotations

import contextlib
import sys
import threading
import traceback
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring

from graft.diagnostics import Diagnostic
from graft.errors import GraftError, ServerError, warn_of
from graft.excerpts import Excerpt, Listing, cell_name
from graft.udf.app import App
from graft.udf.define import app_from_cell, compile_udf

_SMALLEST_PROGRAM = """\
@pregel("double", "double")
class WarmUp:
    @staticmethod
    def Init(v, context):
        v.set_value(0)

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


def register(shell: InteractiveShell) -> None:
    @magic_arguments()
    @argument("name", nargs="?", help="the variable for the app; by default the class's name")
    @argument("--class", metavar="NAME", help="which class, if the cell has several")
    @argument("--model", choices=["pregel", "pie"], help="in place of the decorator")
    @argument("--vd-type", metavar="TYPE", help="the type of a vertex's value")
    @argument("--md-type", metavar="TYPE", help="the type of a message")
    def udf(line: str, cell: str) -> App | None:
        """Compile the cell's @pregel or @pie class, and bind its name to the result."""
        options = {
            name: value and value.strip("'\"")
            for name, value in vars(parse_argstring(udf, line)).items()
        }
        name = options.pop("name")
        # The magic's own line is the first of the cell.
        excerpt = Excerpt.whole(_running_cell(), cell, first_line=2)
        app = app_from_cell(excerpt, shell.user_ns, options)
        try:
            app.compile()
        except ServerError as error:
            shell.user_ns[name or _class_name(excerpt, options)] = app
            hint = 'the program runs with engine="python", and is compiled at any other use'
            warn_of([Diagnostic("warning", "no-server", error.message, hint=hint)])
            return None
        shell.user_ns[name or app.name] = app
        return app

    shell.register_magic_function(udf, "cell")
    if not shell.custom_exceptions:
        shell.set_custom_exc((GraftError,), _show_error)
    # Imported here, since Python may hand out half-made modules if two threads import at once.
    with contextlib.suppress(ImportError, GraftError):
        for module in ("graft.udf.embedded", "Cython.Compiler.Main", "Cython.Compiler.Optimize"):
            import_module(module)
        threading.Thread(target=_warm_up, name="graft-warm-up", daemon=True).start()


def _class_name(cell: Excerpt, options: Mapping[str, Any]) -> str:
    from graft.interpreter.source import Source

    listing = Listing()
    listing.add(cell)
    return Source(listing, options).class_name


def _show_error(
    shell: InteractiveShell, kind: type[GraftError], error: GraftError, *_: object, **__: object
) -> None:
    """Importing GraphScope replaces the shell's display of errors with full tracebacks."""
    type(shell)._showtraceback(shell, kind, error, error._render_traceback_())


def _running_cell() -> str:
    frames = traceback.walk_stack(sys._getframe())
    return next(filter(None, (cell_name(frame.f_code.co_filename) for frame, _ in frames)), "Cell")


def _warm_up() -> None:
    """Loads Cython and precompiles the runtime's headers while the user writes the first cell."""
    # The first real run meets the same trouble, and reports it.
    with contextlib.suppress(GraftError):
        from graft.udf.embedded import warm_up

        warm_up(compile_udf(_SMALLEST_PROGRAM).gar)
