"""Laying out the server's DOT with Graphviz."""

from __future__ import annotations

import subprocess

from graft.errors import GraftError

_DEFAULTS = "-Gfontname=Helvetica", "-Nfontname=Helvetica", "-Gfontsize=11", "-Nfontsize=10"


def draw_svg(dot: bytes, timeout: float | None = None) -> bytes:
    try:
        return subprocess.run(
            ["dot", "-Tsvg", *_DEFAULTS],
            input=dot,
            capture_output=True,
            check=True,
            timeout=timeout,
        ).stdout
    except FileNotFoundError:
        raise GraftError("drawing a graph needs Graphviz, and `dot` is not on PATH") from None
    except subprocess.TimeoutExpired:
        raise GraftError("the graph is too large to draw here; select one class") from None
    except subprocess.CalledProcessError as error:
        raise GraftError(f"Graphviz failed: {error.stderr.decode(errors='replace')}") from None
