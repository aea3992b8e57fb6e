"""Running a bundle here, on the embedded engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graft.diagnostics import Diagnostic
from graft.errors import InputError, RunError
from graft.progress import Progress
from graft.udf.getters import Read, compiled_reads

try:
    import pandas as pd

    from graft import engine
    from graft.engine.bundle import Bundle
    from graft.graphs.graph import VERTEX_LABEL, Graph, as_graph
    from graft.udf.results import limit_error, result_table
except ModuleNotFoundError as missing:
    raise RunError(
        f"running a program needs {missing.name}: install graft-client[notebook]"
    ) from None


def run_embedded(
    gar: bytes,
    graph: Any,
    config: Mapping[str, Any],
    *,
    reads: Sequence[Read] | None = None,
    directed: bool | None = None,
    fragments: int = 1,
    max_supersteps: int | None = None,
) -> pd.DataFrame:
    """A failure is located in the source as it was sent."""
    check_limits(
        fragments=fragments, max_supersteps=1 if max_supersteps is None else max_supersteps
    )
    graph = as_graph(graph, directed)
    try:
        if reads is None:
            reads = compiled_reads(Bundle.read(gar).program.decode(errors="replace"))
        engine_graph = graph.for_program(reads)
        with Progress() as progress:
            program = engine.build(
                gar, progress=lambda stage: progress.announce(stage.capitalize())
            )
            result = program.run(
                engine_graph,
                config,
                fragments=fragments,
                max_supersteps=max_supersteps or engine.DEFAULT_MAX_SUPERSTEPS,
                own_ids=graph.ids,
                progress=lambda superstep: progress.tick(f"Superstep {superstep:,}"),
            )
    except engine.SuperstepLimitError as error:
        if error.result is None:
            raise RunError(f"{error}; raise max_supersteps (--max-supersteps)") from None
        raise limit_error(_table(graph, error.result, program)) from None
    except (engine.GraphError, engine.ParameterError) as error:
        raise InputError(str(error)) from None
    except engine.QueryError as error:
        raise RunError(str(error), [located(error, graph.hint_for(error.message))]) from None
    except engine.EngineError as error:
        raise RunError(str(error)) from None
    return _table(graph, result, program)


def _table(graph: Graph, result: engine.Result, program: engine.Program) -> pd.DataFrame:
    return result_table(
        graph,
        result.columns[VERTEX_LABEL],
        result.history,
        supersteps=result.supersteps,
        built=program.built,
        aggregators=result.aggregators,
    )


def check_limits(**limits: object) -> None:
    for name, number in limits.items():
        if not isinstance(number, int) or number < 1:
            raise InputError(f"`{name}` must be a whole number from 1 up, not {number!r}")


def warm_up(gar: bytes) -> None:
    try:
        engine.warm_up(gar)
    except engine.EngineError as error:
        raise RunError(str(error)) from None


def located(error: engine.QueryError, hint: str | None = None) -> Diagnostic:
    return Diagnostic("error", error.kind, error.message, error.filename, error.line, hint=hint)
