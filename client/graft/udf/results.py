"""A run's table, whichever engine here made it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from graft.diagnostics import count
from graft.errors import RunError
from graft.graphs.drawing import let_draw
from graft.graphs.graph import Graph


def result_table(
    graph: Graph, columns: Mapping[str, Any], history: Sequence[tuple[int, int]], **attrs: Any
) -> pd.DataFrame:
    """`history` has the active vertices and the messages of each superstep."""
    if "id" in columns:
        raise RunError("a field of the vertices' values is named `id`, as the ids' column is")
    table = pd.DataFrame({"id": graph.ids, **columns})
    table.attrs.update(attrs, active=[n for n, _ in history], messages=[n for _, n in history])
    let_draw(table, graph)
    return table


def limit_error(so_far: pd.DataFrame) -> RunError:
    error = RunError(
        f"the program was still running after {count(so_far.attrs['supersteps'], 'superstep')}; "
        "see that every vertex votes to halt, or raise max_supersteps (--max-supersteps)"
    )
    error.result = so_far
    return error
