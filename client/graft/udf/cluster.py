"""Running a bundle on the GraphScope session that holds a graph."""

from __future__ import annotations

import ast
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graft.diagnostics import Diagnostic
from graft.errors import RunError
from graft.progress import Progress
from graft.udf.getters import Read

if TYPE_CHECKING:
    from pandas import DataFrame


def is_cluster_graph(graph: object) -> bool:
    module = sys.modules.get("graphscope.framework.graph")
    return module is not None and isinstance(graph, module.Graph)


def run_on_cluster(gar: bytes, graph: Any, config: Mapping[str, Any]) -> DataFrame:
    import pandas as pd
    from graphscope.framework.app import load_app
    from graphscope.framework.errors import GSError

    from graft.engine import QueryError
    from graft.udf.embedded import located

    try:
        with Progress() as progress:
            progress.announce("Running on GraphScope, which takes about a minute to build new code")
            context = load_app(gar)(graph, **config)
    except GSError as error:
        if failure := QueryError.parse(str(error)):
            raise RunError(str(failure), [located(failure)]) from None
        raise
    tables: dict[str, DataFrame] = {
        label: context.to_dataframe({"id": f"v:{label}.id", "value": f"r:{label}"})
        for label in graph.schema.vertex_labels
    }
    if len(tables) > 1:
        tables = {label: table.assign(label=label) for label, table in tables.items()}
    return pd.concat(tables.values(), ignore_index=True)


def edge_id_reads(reads: list[Read], graph: Any) -> list[Diagnostic]:
    """A warning for each read of edge property 0, if GraphScope has put its edge id there."""
    tables = map(graph.schema.get_edge_properties, graph.schema.edge_labels)
    if not any(table and table[0].name == "eid" for table in tables):
        return []
    return [
        Diagnostic(
            "warning",
            "edge-id-property",
            f"`{ast.unparse(read.call)}` reads the edge id that GraphScope put in property 0",
            line=read.call.lineno,
            hint="load the graph with generate_eid=False, or ask for the property by name",
        )
        for read in reads
        if read.owner == "edge" and read.key == 0
    ]
