"""What the embedded engine raises."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Result


class EngineError(Exception):
    """The base of the engine's errors."""


class GraphError(EngineError, ValueError):
    """The tables or arguments do not make a graph."""


class ParameterError(EngineError, ValueError):
    """A parameter is missing, or does not have its type."""


class BuildError(EngineError):
    """A bundle cannot be built here."""


class SuperstepLimitError(EngineError):
    """The program was still running at the limit. `result` has the values so far."""

    def __init__(self, limit: int, result: Result | None = None) -> None:
        super().__init__(limit)
        self.result = result
        self.limit = limit

    def __str__(self) -> str:
        unit = "superstep" if self.limit == 1 else "supersteps"
        return f"the program has not halted after {self.limit} {unit}"


class QueryError(EngineError):
    """The program raised the exception named `kind`. Its text is the same on GraphScope."""

    def __init__(self, kind: str, message: str, filename: str, line: int | None) -> None:
        super().__init__(kind, message, filename, line)
        self.kind = kind
        self.message = message
        self.filename = filename
        self.line = line

    def __str__(self) -> str:
        what = f"{self.kind}: {self.message}" if self.message else self.kind
        return f"{what} ({self.filename}, line {self.line})" if self.line else what

    @classmethod
    def parse(cls, text: str) -> QueryError | None:
        """Find a program's error in the text of one that GraphScope raised."""
        found = _REPORTED.search(text)
        if found is None:
            return None
        return cls(found["kind"], found["message"] or "", found["filename"], int(found["line"]))


_REPORTED = re.compile(
    r"The query raised (?P<kind>\w+)(?:: (?P<message>.*?))?"
    r" \((?P<filename>[^\n(]*(?:\([^\n()]*\)[^\n(]*)*), line (?P<line>\d+)\)",
    re.DOTALL,
)
