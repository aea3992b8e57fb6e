"""Running a bundle on the GraphScope session that holds a graph."""

from __future__ import annotations

import ast
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graft.diagnostics import Diagnostic
from graft.errors import RunError
from graft.progress import Progress

if TYPE_CHECKING:
    from pandas import DataFrame

_GETTERS = ("get_int", "get_double", "get_str")
_VERTEX_PARAMETERS = {"Init": 0, "Compute": 1}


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


def edge_id_reads(source: str, graph: Any) -> list[Diagnostic]:
    """A warning for each read of edge property 0, if GraphScope has put its edge id there."""
    tables = map(graph.schema.get_edge_properties, graph.schema.edge_labels)
    if not any(table and table[0].name == "eid" for table in tables):
        return []
    return [
        Diagnostic(
            "warning",
            "edge-id-property",
            f"`{ast.unparse(call)}` reads the edge id that GraphScope put in property 0",
            line=call.lineno,
            hint="load the graph with generate_eid=False, or ask for the property by name",
        )
        for call in _reads_of_edge_property_0(ast.parse(source))
    ]


def _reads_of_edge_property_0(tree: ast.Module) -> list[ast.Call]:
    """A vertex has the same getters in Pregel; in PIE, those for vertices take two arguments."""
    zeros, vertices = {"0"}, set[str]()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value is not None:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if ast.unparse(node.value) == "0":
                zeros.update(map(_last_name, targets))
            elif _last_name(node.value) == "vertex()":
                vertices.update(map(_last_name, targets))
        elif isinstance(node, ast.FunctionDef) and node.name in _VERTEX_PARAMETERS:
            parameters = node.args.args[_VERTEX_PARAMETERS[node.name] :]
            vertices.update(parameter.arg for parameter in parameters[:1])
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in _GETTERS
        and len(node.args) == 1
        and _last_name(node.args[0]) in zeros
        and _last_name(node.func.value) not in {"vertex()", *vertices}
    ]


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]
