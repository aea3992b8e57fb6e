"""Edge lists as people save them. What is ambiguous is an error that names the line."""

from __future__ import annotations

import csv
import gzip
import os
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graft.errors import InputError
from graft.udf.ends import end_columns

# A key in a frame's `attrs`: its columns' types were guessed from text.
UNTYPED = "graft.untyped"

_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"}
_NUMBER = re.compile(
    r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)", re.IGNORECASE | re.ASCII
)
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_WHOLE_FLOAT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?e\+\d\d", re.IGNORECASE | re.ASCII)
_GROUPED_NUMBER = re.compile(r"[-+]?\d[\d.]*([,\s]+[\d.]+)+")
_TRAILING_COMMENT = re.compile(r'\s#(\s[^"]*)?$')
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_ROWS = 100


def read_edges(path: str | os.PathLike[str], *, header: bool | None = None) -> pd.DataFrame:
    """Reads an edge list into the columns source, target and then each property.

    `header` says whether the first row names the columns; by default the rows tell.
    """
    return _EdgeFile(Path(path)).read(header)


class _EdgeFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.line_numbers: list[int] = []

    def read(self, header: bool | None) -> pd.DataFrame:
        columns = self._columns(self._data_lines())
        if self._has_header(columns) if header is None else header:
            names = self._take_header(columns)
        else:
            names = ["source", "target", *(f"p{index}" for index in range(len(columns) - 2))]
        ends = end_columns(names) or (0, 1)
        table = dict(zip((names[end] for end in ends), self._ids(*(columns[end] for end in ends))))
        for index, name in enumerate(names):
            if index not in ends:
                table[name] = self._property(columns[index], index)
        frame = pd.DataFrame(table)
        frame.attrs[UNTYPED] = True
        return frame

    def _error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}:{self.line_numbers[row]}: {message}")

    def _text(self) -> str:
        try:
            content = self.path.read_bytes()
            if content.startswith(b"\x1f\x8b"):
                content = gzip.decompress(content)
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError.not_utf8(str(self.path), error) from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.path}: {cause}") from None

    def _data_lines(self) -> list[str]:
        text = self._text()
        if text.startswith("%%MatrixMarket"):
            raise InputError(f"{self.path}:1: this is a Matrix Market file, not an edge list")
        if "\0" in text:
            line_number = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(f"{self.path}:{line_number}: a NUL byte; save the file as UTF-8 text")
        lines = []
        for number, line in enumerate(
            text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1
        ):
            # A spreadsheet saves an empty row as its separators.
            start = line.lstrip(' \t,;\xa0\x1a"')
            if start and not line.lstrip().startswith(("#", "% ")):
                lines.append(_TRAILING_COMMENT.sub("", line) if "#" in line else line)
                self.line_numbers.append(number)
        if not lines:
            raise InputError(f"{self.path}: the file holds no edges")
        return lines

    def _columns(self, lines: list[str]) -> list[list[str]]:
        separator = _separator(lines[0])
        if separator == " ":
            lines = [line.replace("\t", " ").strip() for line in lines]
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        cells: list[str] = []
        width = 0
        try:
            for index, row in enumerate(reader):
                width = width or len(row)
                if len(row) != width or reader.line_num != index + 1:
                    row = self._fit(row, index, width, reader.line_num)
                cells += row
        except csv.Error as error:
            raise self._error(len(cells) // max(width, 1), f"{error}; is a quote open?") from None
        columns = [list(map(str.strip, cells[index::width])) for index in range(width)]
        # Spreadsheets leave empty columns at the sides, and people align with several tabs.
        filled = [index for index, column in enumerate(columns) if any(column)] or [0]
        kept = filled if separator == "\t" else range(filled[0], filled[-1] + 1)
        columns = [columns[index] for index in kept]
        if len(columns) < 2:
            raise self._error(0, "an edge needs a source and a target, but there is one field")
        if len(columns) > 2 and columns[2][0].startswith("{"):
            raise self._error(0, "properties must be columns: use write_edgelist(data=[...])")
        return columns

    def _fit(self, row: list[str], index: int, width: int, lines_read: int) -> list[str]:
        if lines_read != index + 1:
            raise self._error(index, "a quote is not closed on this line")
        if len(row) < width or any(map(str.strip, row[width:])):
            raise self._error(
                index,
                f"this line has {len(row)} field{'s' * (len(row) != 1)}, but line "
                f"{self.line_numbers[0]} has {width}; start a line that is no edge with #",
            )
        return row[:width]

    def _has_header(self, columns: list[list[str]]) -> bool:
        first = [column[0] for column in columns]
        if any(map(_is_number, first)):
            # A property may be named after a year.
            ends = end_columns(first)
            return ends is not None and _mostly_numbers(columns[ends[0]][1:_SAMPLE_ROWS])
        if any(_mostly_numbers(column[1:_SAMPLE_ROWS]) for column in columns):
            return True
        is_vertex = any(cell in column[1:] for cell in first[:2] for column in columns[:2])
        # `u` and `v` may as well be vertices.
        if end_columns(first) and (len(first[0]) > 2 or not is_vertex):
            return True
        if is_vertex or len(columns[0]) == 1:
            return False
        raise self._error(
            0,
            f"cannot tell whether `{first[0]}`, `{first[1]}` is a header or an edge; "
            "say so with --header or --no-header (in Python, header=True or False)",
        )

    def _take_header(self, columns: list[list[str]]) -> list[str]:
        names = [column.pop(0) for column in columns]
        # pandas saves its row numbers first, under no name.
        if not names[0] and len(names) > 2:
            del names[0], columns[0]
        if not all(names):
            raise self._error(0, "a column has no name; if this line is a title, start it with #")
        if len(set(names)) < len(names):
            raise self._error(0, "two columns have the same name")
        if not columns[0]:
            raise self._error(0, "no edges follow the header")
        repeats = (row for row, cell in enumerate(columns[0]) if cell == names[0])
        for row in repeats:
            if columns[1][row] == names[1]:
                raise self._error(row + 1, "the header stands here again")
        del self.line_numbers[0]
        return names

    def _ids(self, sources: list[str], targets: list[str]) -> list[NDArray[Any]]:
        """Integers only if each reads back as it was written: `007` is not `7`."""
        codes, ids = pd.factorize(np.array(sources + targets, dtype=object))
        if all(map(_PLAIN_INTEGER.fullmatch, ids)):
            ids = ids.astype(np.int64)
        elif all(map(_is_whole, ids)):
            ids = ids.astype(np.float64).astype(np.int64)
        else:
            # Among names, `NA` is one more. Among numbers it marks a gap.
            present = [name for name in ids if name.lower() not in _MISSING]
            gaps = _MISSING if present and all(map(_is_number, present)) else ()
            for code, name in enumerate(ids):
                is_missing = not name or name.lower() in gaps
                if is_missing or _GROUPED_NUMBER.fullmatch(name):
                    row = int(np.argmax(codes == code)) % len(sources)
                    problem = f"`{name}` is not one id; are separators mixed?"
                    raise self._error(row, "a vertex id is missing" if is_missing else problem)
        return np.split(ids[codes], 2)

    def _property(self, cells: list[str], index: int) -> NDArray[Any]:
        """Integers, floats or text. A stray word among numbers is a fault, not a text column."""
        values = np.array(cells, dtype=object)
        distinct = set(cells)
        words = {cell for cell in distinct if not _is_number(cell)}
        if not words:
            try:
                return values.astype(np.int64)
            except (ValueError, OverflowError):
                return values.astype(np.float64)
        rows = [row for row, cell in enumerate(cells) if cell in words]
        if len(rows) * 2 <= len(cells) or all(map(_GROUPED_NUMBER.fullmatch, words)):
            cell = cells[rows[0]]
            problem = f"`{cell}` is not a number such as 1234.5" if cell else "a number is missing"
            raise self._error(rows[0], f"in column {index + 1}, {problem}")
        return values


def _separator(line: str) -> str:
    if all(map(_is_number, line.split())):
        return " "
    unquoted = _QUOTED.sub("x", line).strip()
    return next((mark for mark in "\t;,|" if mark in unquoted), " ")


def _is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def _mostly_numbers(cells: list[str]) -> bool:
    return sum(map(_is_number, cells)) * 2 > len(cells)


def _is_whole(text: str) -> bool:
    """Whether this is an id that NumPy or a spreadsheet saved as a float."""
    if not (_PLAIN_INTEGER.fullmatch(text) or _WHOLE_FLOAT.fullmatch(text)):
        return False
    return float(text).is_integer() and abs(float(text)) < 2**53
