"""The cells of a text file, as text, with the way back from a row to its line."""

from __future__ import annotations

import codecs
import csv
import functools
import io
import itertools
import re
import textwrap
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graft.diagnostics import count
from graft.errors import InputError
from graft.graphs.text_layout import NameTest, find_layout, is_blank

_COMMENTS_STAND_ABOVE = "comments stand only above the data"


class Grid:
    """`columns` hold every row that is not blank, with the header if there is one."""

    def __init__(self, file: str, content: bytes, are_names: NameTest) -> None:
        self.file = file
        content = _as_utf8(file, content)
        self.layout = find_layout(file, content, are_names)
        self._body = _tidy(content[self.layout.first.offset :], self.layout.separator)
        self._check_for_comments()
        self.columns = self._without_blanks(self._parse())

    def place(self, row: int) -> str:
        if self._has_a_row_a_line:
            return f"{self.file}:{self.layout.first.number + row}"
        line, _ = next(itertools.islice(self._records(), row, None))
        return f"{self.file}:{line}"

    @functools.cached_property
    def _has_a_row_a_line(self) -> bool:
        return self._body.count(b"\n") == len(self.columns[0])

    def _fault(self, line: int, message: str) -> InputError:
        return InputError(f"{self.file}:{line}: {message}")

    def _records(self, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row with its first line, which Arrow does not tell. It is slow."""
        lines = io.TextIOWrapper(io.BytesIO(self._body), "utf-8", newline="")
        reader = csv.reader(lines, delimiter=self.layout.separator, strict=strict)
        line = self.layout.first.number
        try:
            for cells in reader:
                if not is_blank("".join(cells)):
                    yield line, cells
                line = self.layout.first.number + reader.line_num
        except csv.Error:
            raise self._fault(line, "a quote is not closed where its field ends") from None

    def _check_for_comments(self) -> None:
        has_mark = b"#" in self._body or b"%" in self._body
        if has_mark and (found := re.search(rb"\n(#+|%)[ \t\n]", self._body)):
            line = self.layout.first.number + self._body.count(b"\n", 0, found.start() + 1)
            raise self._fault(line, f"{_COMMENTS_STAND_ABOVE}; if this is an id, quote it")

    def _parse(self) -> list[pa.ChunkedArray]:
        first, *second = (cells for _, cells in itertools.islice(self._records(), 2))
        width = len(first)
        if second and len(second[0]) > width and not any(second[0][width:]):
            # Some programs end each row with a separator, but not the header.
            padding = self.layout.separator.encode() * (len(second[0]) - width)
            self._body, width = self._body.replace(b"\n", padding + b"\n", 1), len(second[0])
        names, has_quotes = list(map(str, range(width))), b'"' in self._body
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(self._body),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.layout.separator,
                    newlines_in_values=has_quotes,
                    invalid_row_handler=lambda row: "skip" if is_blank(row.text) else "error",
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._misfit(width) or InputError(f"cannot read {self.file}: {error}") from None
        # A quote that is left open takes the following lines into its field.
        spans_lines = has_quotes and any(map(_has_line_break, table.columns))
        if spans_lines and (misfit := self._misfit(width)):
            raise misfit
        return list(table.columns)

    def _misfit(self, width: int) -> InputError | None:
        for line, cells in self._records(strict=True):
            if len(cells) != width:
                return self._fault(line, self._describe_misfit(line, cells, width))
        return None

    def _describe_misfit(self, line: int, cells: list[str], width: int) -> str:
        first = self.layout.first.number
        text = textwrap.shorten(self.layout.separator.join(cells), 60)
        problem = f"`{text}` has {count(len(cells), 'field')}, but line {first} has {width}"
        if any(cell.lstrip().startswith(("#", "%")) for cell in cells):
            return f"{problem}; {_COMMENTS_STAND_ABOVE}"
        return f"{problem}; a title must start with #" if line <= first + 2 else problem

    def _without_blanks(self, columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
        """Spreadsheets leave empty columns at the sides, and people align with several tabs."""
        marks = {b" ", b"\t"} - {self.layout.separator.encode()}
        if not self._body.isascii() or any(mark in self._body for mark in (*marks, b'"')):
            columns = list(map(pc.utf8_trim_whitespace, columns))
        if pc.min(pc.binary_length(columns[0])).as_py() == 0:
            is_filled = functools.reduce(pc.or_, (pc.not_equal(each, "") for each in columns))
            columns = [column.filter(is_filled) for column in columns]
        filled = [index for index, column in enumerate(columns) if _has_text(column)]
        kept = filled if self.layout.separator == "\t" else range(filled[0], filled[-1] + 1)
        return [columns[index] for index in kept]


def _has_line_break(column: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring(column, "\n")).as_py())


def _has_text(column: pa.ChunkedArray) -> bool:
    return any(pc.max(pc.binary_length(chunk)).as_py() for chunk in column.chunks)


def _as_utf8(file: str, content: bytes) -> bytes:
    """With no byte order mark, and with LF at the end of every line."""
    if not content.isascii():
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            content = content.decode("utf-16" if is_wide else "utf-8-sig").encode()
        except UnicodeDecodeError as error:
            raise InputError.not_utf8(file, error) from None
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise InputError(f"{file}:{line}: a NUL byte; save the file as UTF-8 text")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


def _tidy(body: bytes, separator: str) -> bytes:
    """Arrow takes one character between fields, and a quote only right after it."""
    if separator != " " and (b'"' not in body or b' "' not in body):
        return body
    # The even parts are outside quotes.
    parts = body.lstrip(b" \t" if separator == " " else b" ").split(b'"')
    if separator == " ":
        parts[::2] = map(_with_single_blanks, parts[::2])
    else:
        before_quote = re.compile(rb"([\n%s]) +\Z" % re.escape(separator.encode()))
        parts[::2] = (before_quote.sub(rb"\1", part) for part in parts[::2])
    return b'"'.join(parts)


def _with_single_blanks(text: bytes) -> bytes:
    text = re.sub(b"  +", b" ", text.replace(b"\t", b" "))
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n")
