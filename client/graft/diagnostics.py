"""A message about a place in the source, and how it is shown to a person."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

# rich takes longer to import than a small rewrite takes, so plain text does without it.
if TYPE_CHECKING:
    from rich.text import Text

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LINE_END = re.compile(r"\r\n|\r|\n")
_EXCERPT_WIDTH = 160


def split_lines(text: str) -> list[str]:
    """Splits where Python ends a line; `str.splitlines` also would at a form feed."""
    return _LINE_END.split(text)


def printable(text: str) -> str:
    """Keeps a user's text from driving the terminal."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


@dataclasses.dataclass(frozen=True)
class Diagnostic:
    """Positions start at 1 and count characters; the end is exclusive."""

    severity: str
    code: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    hint: str | None = None
    source_line: str | None = None

    @classmethod
    def all_from_json(cls, causes: Iterable[Mapping[str, Any]]) -> list[Diagnostic]:
        """One for each site of each cause."""
        known = {field.name for field in dataclasses.fields(cls)}
        return [
            cls(**{name: value for name, value in {**cause, **site}.items() if name in known})
            for cause in causes
            for site in cause.get("sites", [{}])
        ]

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def render(self) -> Text:
        from rich.text import Text

        return Text.assemble(*self._pieces())

    def _pieces(self) -> Iterator[tuple[str, str]]:
        """Each with its style."""
        colour = f"bold {_COLOURS.get(self.severity, 'default')}"
        if self.place:
            yield f"{printable(self.place)}: ", "bold"
        yield f"{self.severity}[{self.code}]", colour
        yield f": {printable(self.message)}", ""
        margin = " " * (len(str(self.line or "")) + 2)
        if self.source_line:
            before, marked, after = self._excerpt(self.source_line)
            yield from ((f"\n {self.line} | ", "blue"), (before + marked + after, ""))
            yield from ((f"\n{margin}| ", "blue"), (" " * _width(before), ""))
            yield "^" * max(_width(marked), 1), colour
        if self.hint:
            yield from ((f"\n{margin}= ", "blue"), ("hint: ", "bold"), (printable(self.hint), ""))

    def _excerpt(self, line: str) -> tuple[str, str, str]:
        """The line before, at and after the position, cut to fit a screen."""
        start = self.column - 1 if self.column else len(line) - len(line.lstrip())
        ends_here = self.end_column and self.end_line == self.line
        end = max(start, (self.end_column or 1) - 1) if ends_here else len(line.rstrip())
        before, marked, after = (
            printable(part.replace("\t", "    "))
            for part in (line[:start], line[start:end], line[end:].rstrip())
        )
        if len(before) > _EXCERPT_WIDTH:
            before = "..." + before[-_EXCERPT_WIDTH // 2 :]
        if len(marked + after) > _EXCERPT_WIDTH:
            marked = marked[:_EXCERPT_WIDTH]
            after = after[: _EXCERPT_WIDTH - len(marked)] + "..."
        return before, marked, after

    def __str__(self) -> str:
        return "".join(text for text, _ in self._pieces())


@dataclasses.dataclass(frozen=True)
class Cause:
    """Diagnostics that say the same: the first in full, and then where the others are."""

    sites: list[Diagnostic]

    def render(self) -> Text:
        return self.sites[0].render().append(self._others())

    def _others(self) -> str:
        lines: dict[str, list[str]] = {}
        for site in self.sites[1:]:
            lines.setdefault(printable(site.file or ""), []).append(str(site.line))
        return "".join(
            f"\n  also at {file}:{', '.join(dict.fromkeys(numbers))}"
            for file, numbers in lines.items()
        )

    def __str__(self) -> str:
        return f"{self.sites[0]}{self._others()}"


def by_cause(diagnostics: Iterable[Diagnostic]) -> list[Cause]:
    """Each error stands alone."""
    causes: dict[object, Cause] = {}
    for index, each in enumerate(diagnostics):
        is_alone = each.severity == "error" or not each.line
        key = index if is_alone else (each.code, each.message)
        causes.setdefault(key, Cause([])).sites.append(each)
    return list(causes.values())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def with_source_lines(
    diagnostics: Iterable[Diagnostic], sources: Mapping[str, str]
) -> list[Diagnostic]:
    """Gives each diagnostic the text of its line; `sources` maps a file to its text."""
    lines: dict[str, list[str]] = {}
    quoted = []
    for diagnostic in diagnostics:
        file, line = diagnostic.file, diagnostic.line
        if file is not None and file in sources and line:
            if file not in lines:
                lines[file] = split_lines(sources[file].removeprefix("\ufeff"))
            if line <= len(lines[file]):
                diagnostic = dataclasses.replace(diagnostic, source_line=lines[file][line - 1])
        quoted.append(diagnostic)
    return quoted
