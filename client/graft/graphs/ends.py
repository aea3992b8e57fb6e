"""Which columns of a table of edges are the source and the target."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from graft.graphs.properties import Values, is_text
from graft.graphs.table import Table
from graft.graphs.text_layout import SAMPLE_ROWS, mostly_numbers

# Words that mark a source and a target, alone or around the same noun: `from_account`, `toAccount`.
_SOURCE = "source|src|from|origin|orig|start|sender|payer|caller"
_TARGET = "target|tgt|destination|dest|dst|to|end|receiver|recipient|payee|callee"
_VERTEX = "(?:node|vertex)?(?:id)?"
_OTHER_PAIRS = {("u", "v"), *((f"{noun}1", f"{noun}2") for noun in ("node", "vertex", "v", "id"))}
# Names that mean an end and nothing else, wherever they stand.
_SURE = re.compile(
    rf"(src|source|dst|dest|destination|target|tgt){_VERTEX}|(from|to)id|node[12]"
    r"|(from|to|start|end|origin|head|tail)(node|vertex)(id)?"
)
# The last word of a name for a column that describes an edge.
_DESCRIPTION = re.compile(
    r"(w|wt|weight|cost|length|len|distance|dist|km|mile|meter|metre|capacity|amount|value|price"
    r"|count|score|rating|time|timestamp|ts|date|year|duration|minute|second|hour"
    r"|type|kind|label|relation|remark|comment|note)s?"
)
_ROWS_THAT_SHOW_AN_OVERLAP = 5_000
_ADVICE = "name the ends with --source and --target, or graft.Graph(..., source=, target=)"


def choose_ends(table: Table, source: object, target: object) -> tuple[int, int]:
    """`source` and `target` are the caller's choice, as a name or a position, or None."""
    if len(table.names) < 2:
        raise table.header_fault("an edge needs a source and a target, but there is one column")
    if source is not None or target is not None:
        return _given(table, source, target)
    ends = _by_name(table) if table.has_names else None
    ends = ends or _by_elimination(table)
    if ends is None:
        columns = ", ".join(f"`{name}`" for name in table.names)
        raise table.header_fault(
            f"cannot tell which of the columns {columns} are an edge's source and target; {_ADVICE}"
        )
    return ends


def named_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of each two names that could be a source's and its target's."""
    plain = list(map(_plain, names))
    return [
        (first, second)
        for first, second in itertools.permutations(range(len(names)), 2)
        if _is_pair(plain[first], plain[second], first < second)
    ]


def _is_pair(source: str, target: str, in_order: bool) -> bool:
    if (source, target) in _OTHER_PAIRS:
        return True
    # An arc goes from its tail to its head, and a fact from its head to its tail. Both conventions
    # write the source first.
    words = [(_SOURCE, _TARGET), *([("tail", "head"), ("head", "tail")] if in_order else [])]
    return any(_nouns(source, first) & _nouns(target, second) for first, second in words)


def _nouns(name: str, marks: str) -> set[str]:
    """What is left of a name without its mark, and without `node` or `id`."""
    patterns = (
        pattern
        for mark in marks.split("|")
        for pattern in (f"{mark}(.*?){_VERTEX}", f"{_VERTEX}(.*){mark}")
    )
    return {found[1] for pattern in patterns if (found := re.fullmatch(pattern, name))}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]


def _is_candidate(table: Table, index: int) -> bool:
    return not _DESCRIPTION.fullmatch(_words(table.names[index])[-1]) and table.could_be_ids(index)


def _given(table: Table, source: object, target: object) -> tuple[int, int]:
    ends = [_position(table, column) for column in (source, target) if column is not None]
    if len(ends) == 1:
        others = [index for index in range(len(table.names)) if index != ends[0]]
        if len(others) > 1:
            others = [index for index in others if _is_candidate(table, index)]
        if len(others) != 1:
            raise table.header_fault(f"cannot tell which column is the other end; {_ADVICE}")
        ends.insert(0 if source is None else 1, others[0])
    if ends[0] == ends[1]:
        raise table.header_fault(f"the source and the target are both `{table.names[ends[0]]}`")
    return ends[0], ends[1]


def _position(table: Table, column: object) -> int:
    name = str(column)
    if name in table.names:
        return table.names.index(name)
    alike = [index for index, other in enumerate(table.names) if _plain(other) == _plain(name)]
    if len(alike) == 1:
        return alike[0]
    if name.isdecimal() and int(name) < len(table.names):
        return int(name)
    columns = ", ".join(f"`{each}`" for each in table.names)
    raise table.header_fault(f"there is no column `{name}`; there are {columns}")


def _by_name(table: Table) -> tuple[int, int] | None:
    pairs = named_pairs(table.names)
    sure = [pair for pair in pairs if all(_SURE.fullmatch(_plain(table.names[i])) for i in pair)]
    if len(sure) == 1:
        return sure[0]
    candidates = [index for index in range(len(table.names)) if _is_candidate(table, index)]
    pairs = [pair for pair in pairs if set(pair) <= set(candidates) or len(table.names) == 2]
    if len(pairs) > 1:
        # `from, to, from_port, to_port` is clear, and `from_bank, to_bank, from_iban, to_iban` not.
        pairs = [
            pair
            for pair in pairs
            if sorted(pair) == candidates[:2]
            and "" in _nouns(_plain(table.names[pair[0]]), _SOURCE)
        ]
    return pairs[0] if len(pairs) == 1 and not _has_rivals(table, pairs[0], candidates) else None


def _has_rivals(table: Table, pair: tuple[int, int], candidates: Sequence[int]) -> bool:
    """Whether a pair with the names of ends may as well be properties of two other columns."""
    others = [index for index in candidates if index not in pair]
    is_period = _plain(table.names[pair[0]]) == "start"
    # As in `From Bank, Account, To Bank, Account.1`.
    nouns = [_plain(table.names[index]).rstrip("0123456789") for index in others]
    has_twins = any(nouns.count(noun) == 2 for noun in nouns)
    return has_twins or sum(is_period or index < min(pair) for index in others) >= 2


def _by_elimination(table: Table) -> tuple[int, int] | None:
    positions = range(len(table.names))
    possible = [i for i in positions if table.could_be_ids(i)] if len(positions) > 2 else []
    if not table.has_names:
        are_first = possible[:2] == [0, 1] and not _may_lie_further(table, possible)
        return (0, 1) if len(possible) < 2 or are_first else None
    ends = possible[:2] if len(possible) >= 2 else [0, 1]
    if len(positions) > 2 and [i for i in possible if _is_candidate(table, i)] != ends:
        return None
    first, second = (_words(table.names[end]) for end in ends)
    is_reversed = {*_TARGET.split("|")} & {*first} or {*_SOURCE.split("|")} & {*second}
    # In `txn_id, to_account, amount` the source is missing, or is not where it is looked for.
    is_half_named = bool({*_SOURCE.split("|")} & {*first}) != bool(
        {*_TARGET.split("|")} & {*second}
    )
    return None if is_reversed or (is_half_named and len(positions) > 2) else (ends[0], ends[1])


def _may_lie_further(table: Table, possible: Sequence[int]) -> bool:
    """Whether the first two columns share no id, and the third looks more like an end.

    That is so in `ann likes bo`, and where the rows are numbered.
    """
    columns: list[pa.ChunkedArray] = [table.columns[index] for index in possible[:3]]
    if len(columns) < 3 or not all(map(_has_spelling, columns)):
        return False
    if _shared(*(_distinct(each[:_ROWS_THAT_SHOW_AN_OVERLAP]) for each in columns[:2])):
        return False
    first, second, third = map(_distinct, columns)
    if _shared(first, second):
        return False
    if len(third) > len(second) and not mostly_numbers(third[:SAMPLE_ROWS].to_pylist()):
        return True
    return any(2 * _shared(end, third) >= max(len(end), len(third), 4) for end in (first, second))


def _has_spelling(values: Values) -> bool:
    kind = getattr(values, "type", pa.null())
    return bool(is_text(kind) or pa.types.is_integer(kind) or kind == pa.float64())


def _distinct(values: pa.ChunkedArray) -> pa.Array:
    """As text, so that columns of two types compare."""
    return pc.unique(values).drop_null().cast(pa.large_string())


def _shared(some: pa.Array, others: pa.Array) -> int:
    return int(pc.is_in(some, others).true_count)
