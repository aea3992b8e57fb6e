"""What the client raises and warns of."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from graft.diagnostics import Diagnostic, printable

if TYPE_CHECKING:
    from pandas import DataFrame

if TYPE_CHECKING:
    from rich.text import Text

    from graft.trial.report import TrialReport


class GraftError(Exception):
    """The base of the client's errors. `diagnostics` holds those that have a position."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.diagnostics = list(diagnostics)

    def render(self) -> Text:
        from rich.text import Text

        if self.diagnostics:
            return Text("\n\n").join(diagnostic.render() for diagnostic in self.diagnostics)
        return Text.assemble(("error", "bold red"), ": ", printable(self.message))

    def __str__(self) -> str:
        return self.render().plain if self.diagnostics else self.message

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback through the client's own frames."""
        from rich.console import Console

        console = Console(force_terminal=True, force_jupyter=False, color_system="standard")
        with console.capture() as captured:
            console.print(self.render(), soft_wrap=True)
        return captured.get().splitlines()


class ServerError(GraftError):
    """No server answers, or it cannot serve this client now."""


class InputError(GraftError):
    """A file, graph, rule or option cannot be used as it is."""

    @classmethod
    def not_utf8(cls, file: str, error: UnicodeDecodeError) -> InputError:
        line = error.object.count(b"\n", 0, error.start) + 1
        return cls(f"{file}:{line}: the text is not UTF-8; save the file in that encoding")


class CompileError(GraftError):
    """The source cannot be compiled or rewritten as asked."""

    needs: Sequence[str] = ()


class RunError(GraftError):
    """A compiled program could not be built, or failed while it ran.

    At the superstep limit, `result` is the table of the values so far.
    """

    result: DataFrame | None = None


class TrialError(GraftError):
    """A trial run has failed. `report` has all that it found."""

    def __init__(self, report: TrialReport) -> None:
        super().__init__(repr(report), report.diagnostics)
        self.report = report


class GraftWarning(UserWarning):
    """The job was done, but its result may not be what was meant."""

    diagnostic: Diagnostic | None = None


def warn_of(diagnostics: Iterable[Diagnostic]) -> None:
    """Passes warnings to Python's `warnings`, placed at the user's line."""
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            message = f"{diagnostic.message} [{diagnostic.code}]"
            if diagnostic.hint:
                message += f"\n  hint: {diagnostic.hint}"
            place = diagnostic.file or "graft", diagnostic.line or 0
            warning = GraftWarning(printable(message))
            warning.diagnostic = diagnostic
            warnings.warn_explicit(warning, GraftWarning, *place)
