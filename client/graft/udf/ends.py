"""Which columns of an edge list are the source and the target, by their names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graft.diagnostics import Diagnostic
from graft.errors import warn_of

# The names of the source and the target: those that can mean nothing else, and those that can.
_SURE_NAMES = (
    r"(src|source)(node|vertex)?(id)?|(from|start|head|origin)(node|vertex)(id)?|fromid|node1",
    r"(dst|dest|destination|target|tgt)(node|vertex)?(id)?|(to|end|tail)(node|vertex)(id)?|toid"
    r"|node2",
)
_LIKELY_NAMES = (
    rf"{_SURE_NAMES[0]}|(from|start|head|origin)(id)?|v1|id1|u",
    rf"{_SURE_NAMES[1]}|(to|end|tail)(id)?|v2|id2|v",
)


def end_columns(names: Sequence[object]) -> tuple[int, int] | None:
    """Where the source and the target are, if the columns' names tell."""
    likely = _first_named(names, _LIKELY_NAMES)
    # Properties may be called `start` and `end`, and must not displace the first two columns.
    return _first_named(names, _SURE_NAMES) or (likely if likely and min(likely) < 2 else None)


def choose_ends(names: Sequence[object]) -> tuple[int, int]:
    """The same, or else the first two columns."""
    ends = end_columns(names)
    if not ends and (passed_over := _first_named(names, _LIKELY_NAMES)):
        source, target = (names[index] for index in passed_over)
        message = f"edges go from `{names[0]}` to `{names[1]}`, not from `{source}` to `{target}`"
        hint = "name the two columns `source` and `target`"
        warn_of([Diagnostic("warning", "unclear-ends", message, hint=hint)])
    return ends or (0, 1)


def _first_named(names: Sequence[object], patterns: tuple[str, str]) -> tuple[int, int] | None:
    plain = [re.sub(r"[\W_]", "", str(name).lower()) for name in names]
    source, target = (
        [index for index, name in enumerate(plain) if re.fullmatch(pattern, name)]
        for pattern in patterns
    )
    return (source[0], target[0]) if source and target else None
