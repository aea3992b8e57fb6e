"""The embedded engine: builds a bundle and runs it in this process, with no GraphScope.

>>> graph = Graph.from_edges([1, 2], [2, 3], {"weight": [5, 7]})
>>> build(bundle).run(graph, {"src": 1}).to_dict()
{1: 0.0, 2: 5.0, 3: 12.0}
"""

from .errors import (
    BuildError,
    EngineError,
    GraphError,
    ParameterError,
    QueryError,
    SuperstepLimitError,
)
from .graph import EdgeTable, Graph, VertexTable
from .program import DEFAULT_MAX_SUPERSTEPS, Program, build, warm_up
from .results import Result, Superstep

__all__ = [
    "DEFAULT_MAX_SUPERSTEPS",
    "BuildError",
    "EdgeTable",
    "EngineError",
    "Graph",
    "GraphError",
    "ParameterError",
    "Program",
    "QueryError",
    "Result",
    "Superstep",
    "SuperstepLimitError",
    "VertexTable",
    "build",
    "warm_up",
]
