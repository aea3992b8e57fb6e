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
    from graft.graphs.graph import VERTEX_LABEL, as_graph
    from graft.udf.results import result_table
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
    max_supersteps: int = engine.DEFAULT_MAX_SUPERSTEPS,
) -> pd.DataFrame:
    """A failure is located in the source as it was sent."""
    check_limits(fragments=fragments, max_supersteps=max_supersteps)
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
                max_supersteps=max_supersteps,
                progress=lambda superstep: progress.tick(f"Superstep {superstep:,}"),
            )
    except engine.SuperstepLimitError:
        raise RunError(
            f"the program was still running after {max_supersteps:,} "
            f"superstep{'s' * (max_supersteps != 1)}; see that every vertex votes to halt, "
            "or raise max_supersteps (--max-supersteps)"
        ) from None
    except engine.GraphError as error:
        raise InputError(str(error)) from None
    except engine.QueryError as error:
        raise RunError(str(error), [located(error, graph.hint_for(error.message))]) from None
    except engine.EngineError as error:
        raise RunError(str(error)) from None
    columns = {"value": result.values[VERTEX_LABEL]}
    return result_table(graph, columns, (), supersteps=result.supersteps, built=program.built)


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
