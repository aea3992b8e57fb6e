"""Running a bundle on the GraphScope session that holds a graph."""

from __future__ import annotations

import ast
import contextlib
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from graft.diagnostics import Diagnostic
from graft.errors import InputError, RunError
from graft.progress import Progress
from graft.udf.getters import Read

if TYPE_CHECKING:
    from pandas import DataFrame

# The most bytes in one answer; see graphscope.h.
_PIECE = 1024


def is_cluster_graph(graph: object) -> bool:
    module = sys.modules.get("graphscope.framework.graph")
    return module is not None and isinstance(graph, module.Graph)


def run_on_cluster(gar: bytes, graph: Any, config: Mapping[str, Any]) -> DataFrame:
    import pandas as pd
    from graphscope.framework.app import load_app
    from graphscope.framework.errors import GSError

    from graft.engine import ParameterError, QueryError
    from graft.engine.bundle import Bundle
    from graft.engine.parameters import settings_for
    from graft.udf.embedded import located

    described, app = Bundle.read(gar).interface, load_app(gar)
    try:
        config = settings_for(described["parameters"], config) if described else config
        with Progress() as progress:
            progress.announce("Running on GraphScope, which takes about a minute to build new code")
            context = app(graph, **config)
    except ParameterError as error:
        raise InputError(str(error)) from None
    except GSError as error:
        if failure := QueryError.parse(str(error)):
            raise RunError(str(failure), [located(failure)]) from None
        raise
    tables = read_tables(context, graph.schema.vertex_labels, described)
    if len(tables) > 1:
        tables = {label: table.assign(label=label) for label, table in tables.items()}
    result = pd.concat(tables.values(), ignore_index=True)
    has_any = described is not None and described["aggregates"]
    result.attrs["aggregators"] = (
        last_aggregators(lambda **ask: app(graph, **ask)) if has_any else {}
    )
    return result


def read_tables(
    context: Any, labels: list[str], described: Mapping[str, Any] | None
) -> dict[str, DataFrame]:
    """For each label, the ids in order and the values' columns."""
    import pandas as pd

    from graft.engine.results import Decoder

    tables = {}
    for label in labels:
        table = context.to_dataframe({"id": f"v:{label}.id", "value": f"r:{label}"})
        table = table.sort_values("id", ignore_index=True)
        if described is not None:
            decoder = Decoder(described, table["id"].dtype.kind in "iu")
            values, kind = table["value"].to_numpy(), described["value"]
            if not decoder.is_plain:
                table = pd.DataFrame({"id": table["id"], **decoder.split(values.tolist())})
            elif kind == "bytes":
                table["value"] = decoder.plain_column(values, None, kind)
        tables[label] = table
    return tables


def last_aggregators(query: Callable[..., object]) -> dict[str, Any]:
    """GraphScope's result has no room for them, so the runtime gives them in an error's text."""
    from graphscope.framework.errors import GSError

    data = b""
    while len(data) % _PIECE == 0:
        try:
            with _unlogged():
                query(graft_aggregators=len(data))
        except GSError as error:
            if (answer := re.search("The aggregators are <([0-9a-f]*)>", str(error))) is None:
                raise
            if not answer[1]:
                break
            data += bytes.fromhex(answer[1])
        else:
            raise RunError("the bundle did not answer for its aggregators")
    return dict(json.loads(data.decode("utf-8", "surrogateescape")))


@contextlib.contextmanager
def _unlogged() -> Iterator[None]:
    logger = logging.getLogger("graphscope")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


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
