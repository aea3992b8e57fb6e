"""Where the properties of a source that declares no types meet the getters of a program."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from graft.diagnostics import Diagnostic
from graft.engine.columns import Column
from graft.errors import InputError, warn_of
from graft.graphs.parts import Parts
from graft.graphs.properties import Property
from graft.udf.getters import Read


def read_as_written(
    properties: Sequence[Property], owner: str, reads: Sequence[Read]
) -> tuple[str, ...]:
    """The columns of a text file, such as its dates, that the program takes as text."""
    names = []
    for number, each in enumerate(properties):
        own = [read for read in reads if read.may_read(owner, number, each.name)]
        named = [read for read in own if read.key is not None]
        if each.as_written is not None and any(read.getter == "get_str" for read in named or own):
            names.append(each.name)
    return tuple(names)


def columns(properties: Sequence[Property], as_written: Collection[str]) -> dict[str, Column]:
    chosen = (
        Property(each.name, each.as_written) if each.name in as_written else each
        for each in properties
    )
    return {each.name: each.column() for each in chosen}


def check_gaps(parts: Parts, reads: Sequence[Read]) -> None:
    """`get_double` reads a gap as NaN, with which an unprepared program goes on to a wrong result.

    A table says which values are missing. An empty cell or an absent attribute may be a slip.
    """
    unprepared = [read for read in reads if read.getter == "get_double" and not read.expects_nan]
    for owner, properties in (("vertex", parts.vertex_properties), ("edge", parts.edge_properties)):
        for number, each in enumerate(properties):
            if each.gap and any(read.may_read(owner, number, each.name) for read in unprepared):
                message = f"{each.gap}: a number is missing in `{each.name}`"
                hint = "fill it in, or have the program test for it with math.isnan"
                if owner == "edge" and parts.from_text:
                    raise InputError(f"{message}; {hint}")
                warn_of([Diagnostic("warning", "missing-number", message, hint=hint)])


def hint_for(parts: Parts, message: str) -> str | None:
    for owner, properties in (("vertex", parts.vertex_properties), ("edge", parts.edge_properties)):
        for each in properties:
            if f"the {owner} property '{each.name}'" in message:
                gap = each.gap and "missing" in message and f"a value is missing at {each.gap}"
                return each.not_a_number or gap or None
    return None
