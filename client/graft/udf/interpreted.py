"""Running a program's source here, under CPython."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

# This import comes first because it explains a missing library.
from graft.udf.embedded import check_limits, located  # isort: skip
from graft import engine
from graft.errors import RunError
from graft.excerpts import Listing
from graft.graphs.graph import as_graph
from graft.interpreter.columns import result_columns
from graft.interpreter.program import Program
from graft.udf.getters import property_reads
from graft.udf.results import limit_error, result_table

if TYPE_CHECKING:
    from pandas import DataFrame


def run_interpreted(
    listing: Listing,
    options: Mapping[str, Any],
    graph: Any,
    config: Mapping[str, Any],
    *,
    directed: bool | None = None,
    **limits: Any,
) -> DataFrame:
    """A failure is located in the listing. Its traceback ends in the program's own frames."""
    check_limits(**limits)
    program, graph = Program(listing, options), as_graph(graph, directed)
    try:
        outcome = program.run(graph.for_program(property_reads(listing.text)), config, **limits)
    except engine.QueryError as error:
        failure = RunError(str(error), [located(error, graph.hint_for(error.message))])
        cause = error.__cause__ or error
        raise failure.with_traceback(cause.__traceback__) from cause
    table = result_table(
        graph,
        result_columns(outcome, graph.ids.tolist()),
        outcome.history,
        supersteps=len(outcome.history),
        built=False,
        aggregators=outcome.aggregators,
    )
    if not outcome.has_halted:
        raise limit_error(table)
    return table
