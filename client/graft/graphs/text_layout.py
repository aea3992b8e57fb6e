"""Where the rows of a text file start, and what separates their fields."""

from __future__ import annotations

import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Callable, Sequence

from graft.errors import InputError

SAMPLE_ROWS = 100
NUMBER = r"(?i)[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)"

# Whether a row's cells are the names that this kind of table usually has.
NameTest = Callable[[Sequence[str]], bool]

_TITLE_ROWS = 10
_SEPARATOR_LINE = re.compile(r'"?sep=(?P<separator>[ -~\t])"?(?P=separator)*', re.IGNORECASE)
_COMMENT = re.compile(r"\s*(#+|%(?!\S))")
_DECIMAL_COMMAS = re.compile(r"([^\s,]+\s+){2,}[-+]?\d+,\d+(\s+[-+]?\d+(,\d+)?)*\s*")


@dataclasses.dataclass(frozen=True)
class Line:
    number: int
    offset: int
    text: str


@dataclasses.dataclass(frozen=True)
class Layout:
    """A blank as `separator` stands for any run of blanks and tabs."""

    first: Line
    separator: str
    names_in_comment: list[str] | None


def is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None


def mostly_numbers(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells)) * 2 > len(cells)


def is_blank(text: str) -> bool:
    """A spreadsheet saves an empty row as its separators."""
    return not text.strip(' \t\n,;|\xa0\x1a"')


def find_layout(file: str, content: bytes, are_names: NameTest) -> Layout:
    """`content` is UTF-8 with LF line ends."""
    comments, rows, declared = _head(content)
    if not rows:
        raise InputError(f"{file}: the file holds no rows")
    rows = rows[_title_rows(rows, declared, are_names) :]
    separator = declared or _separator(rows[0].text)
    if re.search(r"\s\{('.*)?\}$", rows[0].text):
        raise _fault(file, rows[0], "properties must be columns: use write_edgelist(data=[...])")
    if separator == "," and not declared and _has_decimal_commas(rows):
        separator = _settle_commas(file, rows)
    first = _cells(rows[0].text, separator)
    names = _names_in(comments, separator, len(first), are_names)
    if comments and not names and not are_names(first):
        _check_is_comment(file, comments[-1], first, separator)
    return Layout(rows[0], separator, names)


def _fault(file: str, line: Line, message: str) -> InputError:
    return InputError(f"{file}:{line.number}: {message}")


def _head(content: bytes) -> tuple[list[Line], list[Line], str | None]:
    """The comments above the data, the first rows, and the separator if a line declares it."""
    comments: list[Line] = []
    rows: list[Line] = []
    declared, offset = None, 0
    for number, raw in enumerate(io.BytesIO(content), 1):
        line, offset = Line(number, offset, raw.decode().rstrip("\n")), offset + len(raw)
        if not rows and (found := _SEPARATOR_LINE.fullmatch(line.text)):
            declared = found["separator"]
        elif not rows and _COMMENT.match(line.text):
            comments.append(line)
        elif not is_blank(line.text):
            rows.append(line)
        if len(rows) == SAMPLE_ROWS:
            break
    return comments, rows, declared


def _separator(text: str) -> str:
    words = re.sub(r'"[^"]*"', "x", text).split()
    if len(words) > 1 and all(map(is_number, words)):
        return " "
    unquoted = re.sub(r'"[^"]*"', "x", text).strip()
    return next((mark for mark in "\t;,| " if mark in unquoted), ",")


def _cells(text: str, separator: str) -> list[str]:
    text = text[: csv.field_size_limit()]
    if separator == " ":
        text = text.replace("\t", " ").strip()
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _title_rows(rows: list[Line], declared: str | None, are_names: NameTest) -> int:
    """How many rows stand above a header, provided that none of them could be data."""
    for count, row in enumerate(rows[:_TITLE_ROWS]):
        separator = declared or _separator(row.text)
        names = _cells(row.text, separator)
        if are_names(names) and not (count and any(map(is_number, names))):
            below = [_cells(each.text, separator) for each in rows[count + 1 :]]
            columns = list(itertools.zip_longest(*below, fillvalue=""))
            above = (_cells(each.text, separator) for each in rows[:count])
            return count if all(_is_title(cells, names, columns) for cells in above) else 0
    return 0


def _is_title(cells: list[str], names: list[str], columns: Sequence[Sequence[str]]) -> bool:
    if sum(map(bool, cells)) != sum(map(bool, names)):
        return True
    return any(mostly_numbers(below) and not is_number(cell) for cell, below in zip(cells, columns))


def _has_decimal_commas(rows: list[Line]) -> bool:
    return _DECIMAL_COMMAS.fullmatch(rows[0].text) is not None and (
        len({len(row.text.split()) for row in rows}) == 1
    )


def _settle_commas(file: str, rows: list[Line]) -> str:
    """`a b 1,5` is an edge of weight 1.5, or one from `a b 1` to `5`."""
    if len({row.text.count(",") for row in rows}) > 1:
        return " "
    raise _fault(
        file,
        rows[0],
        f"in `{rows[0].text}`, cannot tell whether the comma is a decimal comma or separates "
        "fields; put a header above it",
    )


def _names_in(
    comments: list[Line], separator: str, width: int, are_names: NameTest
) -> list[str] | None:
    """A header that is written as a comment, as NumPy and SNAP write theirs."""
    for comment in reversed(comments):
        text = _COMMENT.sub("", comment.text, count=1).rpartition(": ")[2].strip(" ")
        own_separator = _separator(text)
        names = _cells(text, own_separator)
        is_row = own_separator == separator != " " and all(map(str.isidentifier, names))
        if len(names) == width and (are_names(names) or (is_row and text != comment.text[1:])):
            return names
    return None


def _check_is_comment(file: str, comment: Line, first: list[str], separator: str) -> None:
    """`#ai,#ml,3` above `#ml,bo,2` may be a row whose id starts with the mark."""
    cells = _cells(comment.text, separator)
    if len(cells) != len(first) or not re.match(r"#[^\s#]", cells[0]) or is_number(cells[0][1:]):
        return
    if list(map(is_number, cells[1:])) == list(map(is_number, first[1:])):
        raise _fault(
            file,
            comment,
            f"cannot tell whether `{cells[0]}` starts a comment or is an id; write a blank after "
            "the # of a comment, and an id in double quotes",
        )
