"""A text file as a table of edges or vertices. What is ambiguous is an error with its line."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, Collection, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from graft.errors import InputError
from graft.graphs import text_cells
from graft.graphs.ends import named_pairs
from graft.graphs.properties import Property, Values
from graft.graphs.table import Table, first_true
from graft.graphs.text_grid import Grid
from graft.graphs.text_layout import SAMPLE_ROWS, NameTest, is_number, mostly_numbers

ID_NAMES = ("id", "vertex", "node", "vertex_id", "node_id", "name")


class TextTable(Table):
    """Its columns are text until they are asked for as ids or as a property."""

    columns: list[pa.ChunkedArray]

    def __init__(self, grid: Grid, has_header: bool, default_names: Sequence[str]) -> None:
        self._grid, self._separator = grid, grid.layout.separator
        columns, commented = grid.columns, grid.layout.names_in_comment or []
        if has_header:
            names, columns = _first_row(grid), [column[1:] for column in columns]
        elif len(commented) == len(columns):
            names = commented
        else:
            others = (f"p{index}" for index in range(len(columns) - len(default_names)))
            names = [*default_names, *others][: len(columns)]
        # pandas saves its row numbers first, under no name.
        if not names[0] and len(names) > 1 and all(names[1:]):
            names[0] = "Unnamed: 0"
            is_edges = len(default_names) == 2
            if len(names) > 2 if is_edges else {*map(str.lower, names[1:])} & {*ID_NAMES[:-1]}:
                names, columns = names[1:], columns[1:]
        if not all(names):
            raise self.header_fault(
                "a column has no name; if this line is a title, start it with #"
            )
        has_names = has_header or names is commented
        super().__init__(names, columns, lambda row: grid.place(row + has_header), has_names)
        if not len(columns[0]):
            raise self.header_fault("no rows follow the header")

    def header_fault(self, message: str) -> InputError:
        return InputError(f"{self._grid.file}:{self._grid.layout.first.number}: {message}")

    def could_be_ids(self, index: int) -> bool:
        # An end that is left empty gets its own message.
        is_empty_end = index < 2 and not any(self.columns[index][:SAMPLE_ROWS].to_pylist())
        return is_empty_end or text_cells.could_be_ids(self.columns[index])

    def ids(self, *indexes: int) -> list[Values]:
        with self._locating(""):
            ids = text_cells.read_ids([self.columns[i] for i in indexes], self._separator)
        if pa.types.is_dictionary(ids[0].type):
            self._check_for_repeated_header()
        return ids

    def property(self, index: int) -> Property:
        name = self.names[index]
        with self._locating(f"in column {f'`{name}`' if self.has_names else index + 1}, "):
            return text_cells.read_property(name, self.columns[index], self._separator, self.place)

    @contextlib.contextmanager
    def _locating(self, column: str) -> Iterator[None]:
        try:
            yield
        except text_cells.CellError as error:
            self._check_for_repeated_header()
            raise self.fault(error.row, f"{column}{error}") from None

    def _check_for_repeated_header(self) -> None:
        """As when files were joined end to end."""
        if self.has_names and len(self.names) > 1:
            row = first_true(functools.reduce(pc.and_, map(pc.equal, self.columns, self.names)))
            if row is not None:
                raise self.fault(row, "the header stands here again") from None


def edge_table(
    file: str, content: bytes, header: bool | None, end_names: Collection[str]
) -> TextTable:
    """`end_names` are the columns that the caller has named as the source and the target."""

    def are_names(cells: Sequence[str]) -> bool:
        return bool(named_pairs(cells[:SAMPLE_ROWS])) or any(name in cells for name in end_names)

    grid = Grid(file, content, are_names if header is not False else lambda _: False)
    if header is None:
        header = len(grid.columns) > 1 and _has_edge_header(grid, are_names)
    return TextTable(grid, header, ("source", "target"))


def vertex_table(file: str, content: bytes, is_vertex: Callable[[str], bool]) -> TextTable:
    def are_names(cells: Sequence[str]) -> bool:
        return any(cell.lower() in ID_NAMES for cell in cells) and not is_vertex(cells[0])

    grid = Grid(file, content, are_names)
    return TextTable(grid, _has_vertex_header(grid, are_names, is_vertex), ("id",))


def _first_row(grid: Grid) -> list[str]:
    return [column[0].as_py() for column in grid.columns]


def _heads_numbers(grid: Grid, index: int, name: str) -> bool:
    """Whether a cell of the first row is a word above numbers."""
    if is_number(name) or re.fullmatch(text_cells.GAP, name):
        return False
    cells = grid.columns[index][1:SAMPLE_ROWS].to_pylist()
    return mostly_numbers([cell.replace(",", ".") for cell in cells if cell])


def _has_edge_header(grid: Grid, are_names: NameTest) -> bool:
    first = _first_row(grid)

    def is_vertex() -> bool:
        cells = (cell for cell in first[:2] if not is_number(cell))
        below = [column[1:] for column in grid.columns[:2]]
        return any(pc.any(pc.equal(end, cell)).as_py() for cell in cells for end in below)

    if any(is_number(cell.replace(",", ".")) for cell in first):
        # A property may be named after a year.
        return are_names(first) and not is_vertex() and not any(map(is_number, first[:2]))
    if any(_heads_numbers(grid, index, cell) for index, cell in enumerate(first)):
        return are_names(first) or not (re.search(r"\d", "".join(first[2:])) and is_vertex())
    # `u` and `v` may as well be vertices.
    if are_names(first) and (len(first[0]) > 2 or not is_vertex()):
        return True
    if is_vertex() or len(grid.columns[0]) == 1 or grid.layout.names_in_comment:
        return False
    raise InputError(
        f"{grid.place(0)}: cannot tell whether `{first[0]}`, `{first[1]}` is a header or an edge; "
        "say so with --header or --no-header (in Python, header=True or False)"
    )


def _has_vertex_header(grid: Grid, are_names: NameTest, is_vertex: Callable[[str], bool]) -> bool:
    first = _first_row(grid)
    if is_number(first[0]) or is_vertex(first[0]):
        return False
    if are_names(first) or any(_heads_numbers(grid, *each) for each in enumerate(first)):
        return True
    if grid.layout.names_in_comment or any(map(is_number, first)):
        return False
    if len(first) > 1:
        return True
    raise InputError(
        f"{grid.place(0)}: cannot tell whether `{first[0]}` is a header or a vertex; "
        "start the file with the line `id`"
    )
