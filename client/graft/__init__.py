"""The client of Graft, compilation as a service.

Names load on first use, so that the command starts quickly and works without the
libraries that only notebooks need.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from graft.connection import Client as Client
    from graft.diagnostics import Diagnostic as Diagnostic
    from graft.errors import CompileError as CompileError
    from graft.errors import GraftError as GraftError
    from graft.errors import GraftWarning as GraftWarning
    from graft.errors import InputError as InputError
    from graft.errors import RunError as RunError
    from graft.errors import ServerError as ServerError
    from graft.errors import TrialError as TrialError
    from graft.graphs.graph import Graph as Graph
    from graft.graphs.graph import read_edges as read_edges
    from graft.rewriting import RewriteResult as RewriteResult
    from graft.rewriting import rewrite as rewrite
    from graft.udf.app import App as App
    from graft.udf.define import compile_udf as compile_udf
    from graft.udf.define import load_udf as load_udf
    from graft.udf.define import pie as pie
    from graft.udf.define import pregel as pregel
    from graft.udf.vertex import Vertex as Vertex

__version__ = "0.1.0"

_HOMES = {
    "App": "udf.app",
    "Client": "connection",
    "CompileError": "errors",
    "Diagnostic": "diagnostics",
    "GraftError": "errors",
    "GraftWarning": "errors",
    "Graph": "graphs.graph",
    "InputError": "errors",
    "RewriteResult": "rewriting",
    "RunError": "errors",
    "ServerError": "errors",
    "TrialError": "errors",
    "Vertex": "udf.vertex",
    "compile_udf": "udf.define",
    "load_udf": "udf.define",
    "pie": "udf.define",
    "pregel": "udf.define",
    "read_edges": "graphs.graph",
    "rewrite": "rewriting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graft' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"graft.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Called by `%load_ext graft`."""
    from graft.udf.magic import register

    register(shell)
