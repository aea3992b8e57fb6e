"""Ids, numbers and dates from a text file's cells. What is ambiguous is a `CellError`."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import ChunkedArray as Cells

from graft.engine.parallel import map_parts
from graft.graphs.properties import Property
from graft.graphs.table import first_true, is_whole
from graft.graphs.text_layout import NUMBER, SAMPLE_ROWS

GAP = r"(?i)|na|n/a|#n/a|<na>|nan|nat|null|none|\\n"
_NO_ID = rf"{GAP}|inf|infinity"
_SPREADSHEET_ERROR = r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)"
_PLAIN_INTEGER = r"0|-?[1-9][0-9]*"
_FLOAT_ID = rf"({_PLAIN_INTEGER})(\.0+)?|-?[0-9](\.[0-9]+)?[eE]\+[0-9][0-9]"
# A spreadsheet shows a number of twelve digits or more with six, and saves what it shows.
_ROUNDED_ID = r"-?[1-9]\.[0-9]{1,5}E\+(1[1-9]|[2-9][0-9])"
_NAME = r"[#@]?([\pL_]|[0-9]+[\pL_])[\pL\pM\pN_.:-]*"
_GROUPED_NUMBER = r"[-+]?[0-9][0-9.]*([,\s\pZ]+[0-9.]+)+"
_DECIMAL_COMMA = r"[-+]?[0-9]+(,[0-9]+)?([eE][-+]?[0-9]+)?"
_ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T].*)?"
_TIME_TYPES = [pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]


class CellError(Exception):
    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def could_be_ids(cells: Cells) -> bool:
    sample = cells[:SAMPLE_ROWS]
    sample = sample.filter(pc.invert(_matches(sample, GAP)))
    numbers = _cast(pc.replace_substring(sample, ",", "."), pa.float64())
    if numbers is not None:
        return len(numbers) > 0 and is_whole(numbers)
    return _dates_or_truths(sample) is None


def read_ids(columns: Sequence[Cells], separator: str) -> list[Cells]:
    """Integers only if each reads back as it was written, since `007` is not `7`, or as `7.0`.

    Text comes back encoded, with one dictionary for all columns.
    """
    for kind in (pa.int64(), pa.uint64()):
        integers = [_plain_integers(column, kind) for column in columns]
        if all(each is not None for each in integers):
            return integers
    encoded = pa.chunked_array(_chunks(columns)).dictionary_encode().combine_chunks()
    ids = pa.chunked_array([encoded.dictionary])
    _refuse(columns, ids, _ROUNDED_ID, "the id `{}` has lost digits; export the column as text")
    if _all_match(ids, _FLOAT_ID) and _are_exact_integers(ids.cast(pa.float64())):
        for column in columns:
            _check_points(column, separator)
        return [column.cast(pa.float64()).cast(pa.int64()) for column in columns]
    _check_text_ids(columns, ids)
    encoded = pa.DictionaryArray.from_arrays(encoded.indices, _composed(encoded.dictionary))
    size = len(columns[0])
    return [pa.chunked_array([encoded.slice(n * size, size)]) for n in range(len(columns))]


def read_property(name: str, cells: Cells, separator: str, place: Callable[[int], str]) -> Property:
    if (numbers := _plain_integers(cells, pa.int64())) is not None:
        return Property(name, numbers)
    numbers = _numbers(cells, separator)
    if numbers is not None and (numbers.type == pa.int64() or not _has_nan(numbers)):
        # Digits that a number does not give back, as of a postcode or a long account number.
        are_codes = _all_match(cells[:SAMPLE_ROWS], "[+]?[0-9]+")
        return Property(name, numbers, cells if are_codes else None)
    is_gap = _matches(cells, GAP)
    # Not by `if_else`, which in PyArrow 17 damages the last text of a slice.
    present = cells.take(pa.array(np.arange(len(cells)), mask=is_gap.to_numpy()))
    values = _numbers(present, separator)
    if values is None:
        values = _dates_or_truths(present)
    if values is not None:
        gap = first_true(is_gap)
        return Property(name, values, cells, None if gap is None else place(gap))
    _check_is_text(present, separator)
    row = first_true(pc.invert(_matches(present, f"{NUMBER}|{_ISO_DATE}"))) or 0
    why = f"at {place(row)}, `{cells[row]}` is not a number or a date such as 2024-01-31"
    return Property(name, cells, not_a_number=why)


def _chunks(columns: Sequence[Cells]) -> list[pa.Array]:
    return [chunk for column in columns for chunk in column.chunks]


def _matches(cells: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def _all_match(cells: Cells, pattern: str) -> bool:
    return pc.all(_matches(cells, pattern)).as_py() is not False


def _cast(cells: Cells, kind: pa.DataType) -> Cells | None:
    """Arrow casts on one thread, and goes on slowly after a failure."""
    try:
        cells[:SAMPLE_ROWS].cast(kind)
        return pa.chunked_array(map_parts(lambda chunk: chunk.cast(kind), cells.chunks), kind)
    except pa.ArrowInvalid:
        return None


def _integers(cells: Cells, kind: pa.DataType, spelling: str) -> Cells | None:
    """Arrow also reads `0x1F`, `007` and `-0`, so cells that start as those do are checked."""
    integers = _cast(cells, kind)
    if integers is None or integers.null_count == len(integers):
        return integers
    doubtful = [
        chunk.take(np.flatnonzero(_first_bytes(chunk) < ord("1"))) for chunk in cells.chunks
    ]
    return (
        integers if _all_match(pa.chunked_array([pa.concat_arrays(doubtful)]), spelling) else None
    )


def _first_bytes(cells: pa.StringArray) -> NDArray[np.uint8]:
    """Five times as fast as `starts_with`. An empty cell gets some other byte."""
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells)]
    return np.frombuffer(text or b"0", np.uint8).take(starts, mode="clip")


def _plain_integers(cells: Cells, kind: pa.DataType) -> Cells | None:
    return _integers(cells, kind, _PLAIN_INTEGER)


def _are_exact_integers(numbers: Cells) -> bool:
    return is_whole(numbers) and bool(pc.max(pc.abs(numbers)).as_py() < 2**53)


def _has_nan(numbers: Cells) -> bool:
    return bool(pc.any(pc.is_nan(numbers)).as_py())


def _numbers(cells: Cells, separator: str) -> Cells | None:
    numbers = _integers(cells, pa.int64(), "-?[0-9]+")
    if numbers is None and (numbers := _cast(cells, pa.float64())) is not None:
        _check_points(cells, separator)
    if numbers is None and separator != "," and _all_match(cells, _DECIMAL_COMMA):
        _check_is_no_thousands_mark(cells, ",")
        return pc.replace_substring(cells, ",", ".").cast(pa.float64())
    return numbers


def _check_points(cells: Cells, separator: str) -> None:
    """Semicolons separate fields where the decimal mark is a comma."""
    if separator == ";":
        _check_is_no_thousands_mark(cells, ".")


def _check_is_no_thousands_mark(cells: Cells, mark: str) -> None:
    is_marked = pc.match_substring(cells, mark)
    row = first_true(is_marked)
    grouped = rf"[-+]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}"
    if row is not None and _all_match(cells.filter(is_marked), grouped):
        raise CellError(
            row,
            f"cannot tell whether `{cells[row]}` has decimals or thousands; write numbers with no "
            "thousands mark, or separate the fields with commas",
        )


def _dates_or_truths(cells: Cells) -> Cells | None:
    if _all_match(cells[:SAMPLE_ROWS], "(?i)true|false"):
        return _cast(cells, pa.bool_())
    times = (_cast(cells, kind) for kind in _TIME_TYPES)
    return next((each for each in times if each is not None), None)


def _check_is_text(cells: Cells, separator: str) -> None:
    """A stray word among numbers is a fault, and does not make a column of text."""
    is_word = pc.invert(_matches(cells, NUMBER))
    if separator != ",":
        is_stray = pc.and_not(is_word, _matches(cells, _DECIMAL_COMMA))
        is_word = is_stray if pc.any(is_stray).as_py() else is_word
    words, row = cells.filter(is_word), first_true(is_word) or 0
    if len(words) * 2 <= len(cells) - cells.null_count or _all_match(words, _GROUPED_NUMBER):
        raise CellError(row, f"`{cells[row]}` is not a number such as -1234.5")


def _refuse(columns: Sequence[Cells], ids: Cells, pattern: str, message: str) -> None:
    """Fails at the first row that has one of `ids` which matches."""
    faulty = ids.filter(_matches(ids, pattern)).combine_chunks()
    if len(faulty):
        rows = [first_true(pc.is_in(column, faulty)) for column in columns]
        row, index = min((row, index) for index, row in enumerate(rows) if row is not None)
        raise CellError(row, message.format(columns[index][row]))


def _check_text_ids(columns: Sequence[Cells], ids: Cells) -> None:
    _refuse(columns, ids, "", "a vertex id is missing")
    _refuse(columns, ids, _SPREADSHEET_ERROR, "`{}` is a spreadsheet's error, not a vertex id")
    _refuse(columns, ids, _GROUPED_NUMBER, "`{}` is not one id; are separators mixed?")
    _refuse(columns, ids, r"(?s).*\n.*", "a quote is not closed on this line")
    for column in columns:
        if _is_mostly_numbers(column):
            _check_words_among_numbers(column, columns)


def _is_mostly_numbers(cells: Cells) -> bool:
    sample = cells[:SAMPLE_ROWS]
    is_number = pc.and_not(_matches(sample, NUMBER), _matches(sample, _NO_ID))
    return bool(pc.sum(is_number).as_py() * 2 >= len(sample))


def _check_words_among_numbers(column: Cells, ends: Sequence[Cells]) -> None:
    """Among names, `NA` is one more. Among numbers it marks a gap, and only a name is an id."""
    ids = pa.chunked_array([pc.unique(column)])
    _refuse([column], ids, _NO_ID, "a vertex id is missing: `{}` stands among numbers")
    words = ids.filter(pc.invert(_matches(ids, NUMBER)))
    odd = words.filter(pc.invert(_matches(words, _NAME)))
    # Several may be a scheme of ids, such as `12-1`, but not if they are comments or remarks.
    slip = ".*" if len(words) == 1 else r"[#%].*|(.*\s)?[0-9]+(\s.*)?"
    _refuse([column], odd, slip, "`{}` stands among ids that are numbers")
    if len(words) != 1 or len(ends) < 2 or len(column) < 3:
        return
    for row in (0, len(column) - 1):
        cells = pa.chunked_array(_chunks([end[row : row + 1] for end in ends]))
        if _all_match(cells, _NAME) and all(map(_is_mostly_numbers, ends)):
            raise CellError(
                row, f"`{cells[0]}`, `{cells[1]}` is no edge: the other ids are numbers"
            )


def _composed(ids: pa.Array) -> pa.Array:
    """`é` may be saved as two characters, and is typed as one."""
    if pc.all(pc.string_is_ascii(ids)).as_py():
        return ids
    return pa.array([unicodedata.normalize("NFC", text) for text in ids.to_pylist()])
