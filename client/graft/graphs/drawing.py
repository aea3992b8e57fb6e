"""How a graph and a result look in a notebook."""

from __future__ import annotations

import math
import weakref
from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graft.diagnostics import count, printable
from graft.display import section, svg_html
from graft.drawing import draw_svg
from graft.errors import GraftError

if TYPE_CHECKING:
    from graft.graphs.graph import Graph

_MAX_LABELLED_EDGES = 40
_MAX_LABEL = 24
_MAX_BARS = 120
_LAYOUT_SECONDS = 10
_PLAIN, _NO_VALUE = "#e8eef7", "#f4f4f4"
# Light enough for black text.
_CATEGORIES = (
    "#a6cee3",
    "#fdbf6f",
    "#b2df8a",
    "#fb9a99",
    "#cab2d6",
    "#ffff99",
    "#8dd3c7",
    "#e5c494",
)
_STYLE = """\
graph [bgcolor=white, pad=0.15, rankdir=LR, nodesep=0.2, ranksep=0.35, overlap=false, sep="+6"]
node [shape=box, style="rounded,filled", color="#57606a", height=0.3, width=0.3, margin="0.08,0.04"]
edge [color="#8c959f", fontcolor="#57606a", fontname=Helvetica, fontsize=9, arrowsize=0.6]
"""


def graph_html(graph: Graph, summary: str) -> str:
    heading = f"<div><b>Graph</b> of {escape(summary)}</div>"
    return heading + (_picture(graph, None) if graph.is_small else "")


def let_draw(result: pd.DataFrame, graph: Graph) -> None:
    """Only this table draws itself. It stays a plain DataFrame, and so does what is made of it."""
    table, small = weakref.ref(result), graph if graph.is_small else None

    def html() -> str | None:
        frame = table()
        return None if frame is None else _result_html(frame, small)

    object.__setattr__(result, "_repr_html_", html)


def _result_html(result: pd.DataFrame, graph: Graph | None) -> str:
    plain = pd.DataFrame._repr_html_(result) or f"<pre>{escape(repr(result))}</pre>"  # type: ignore[attr-defined]
    # The table may have been changed in place.
    is_whole = graph is not None and "id" in result and list(result["id"]) == list(graph.ids)
    picture = _picture(graph, result.drop(columns="id")) if graph and is_whole else ""
    return picture + _activity_html(result.attrs) + plain


def _picture(graph: Graph, values: pd.DataFrame | None) -> str:
    try:
        return svg_html(draw_svg(to_dot(graph, values).encode(), _LAYOUT_SECONDS), "graph")
    except GraftError as error:
        return f'<div style="opacity:.65">{escape(error.message)}</div>'


def to_dot(graph: Graph, values: pd.DataFrame | None) -> str:
    """A vertex shows its id and its first value, which colours it. An edge shows a property."""
    has_values = values is not None and values.shape[1] > 0
    shown = values.iloc[:, 0] if values is not None and has_values else None
    colours = [_PLAIN] * len(graph.ids) if shown is None else _colours(shown)
    lines = []
    for position, (id, colour) in enumerate(zip(graph.ids, colours)):
        label = _label(id, str) + ("" if shown is None else f"\\n{_label(shown.iloc[position])}")
        lines.append(f'{position} [label="{label}", fillcolor="{colour}"]')
    edges, positions = graph.edges, {id: position for position, id in enumerate(graph.ids)}
    labelled = len(edges) <= _MAX_LABELLED_EDGES and edges.shape[1] > 2
    labels = map(_label, edges.iloc[:, 2]) if labelled else [""] * len(edges)
    ends = ([positions[id] for id in edges.iloc[:, end]] for end in (0, 1))
    arrow = "->" if graph.directed else "--"
    lines += [f'{u} {arrow} {v} [label="{label}"]' for u, v, label in zip(*ends, labels)]
    kind, layout = ("digraph", "dot") if graph.directed else ("graph", "neato")
    return "\n".join([f"{kind} {{", f"layout={layout}", _STYLE, *lines, "}"])


def _short(value: Any) -> str:
    if isinstance(value, (float, np.floating)):
        return f"{value:,.0f}" if 1000 <= abs(float(value)) < 1e12 else f"{value:.4g}"
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return str(value)


def _label(value: Any, write: Any = _short) -> str:
    """Inside quotes, Graphviz still reads backslashes and HTML's entities."""
    text = " ".join(printable(write(value)).split())
    text = text if len(text) <= _MAX_LABEL else f"{text[: _MAX_LABEL - 1]}…"
    text = text.encode(errors="replace").decode()
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _colours(values: pd.Series[Any]) -> list[str]:
    """Shades for floats and for many integers, and a colour each for a few other values."""
    codes, distinct = pd.factorize(values.astype(str), sort=True)
    if values.dtype.kind != "f" and len(distinct) <= len(_CATEGORIES):
        return [_NO_VALUE if code < 0 else _CATEGORIES[code] for code in codes]
    if values.dtype.kind not in "fiu":
        return [_PLAIN] * len(values)
    numbers = values.to_numpy(np.float64, na_value=np.nan)
    finite = numbers[np.isfinite(numbers)]
    lowest, span = (finite.min(), np.ptp(finite) or 1.0) if len(finite) else (0.0, 1.0)
    return [
        f"0.58 {0.08 + 0.55 * (number - lowest) / span:.2f} 1"
        if math.isfinite(number)
        else _NO_VALUE
        for number in numbers
    ]


def _activity_html(attrs: Mapping[Any, Any]) -> str:
    active, messages = attrs.get("active", ()), attrs.get("messages", ())
    if not len(active):
        return ""
    title = f"{count(len(active), 'superstep')}, {count(sum(messages), 'message')}"
    charts = _bars("Active vertices", active, "#388bfd") + _bars("Messages", messages, "#db6d28")
    return section(title, f'<div style="display:flex;gap:24px">{charts}</div>', is_open=True)


def _bars(title: str, numbers: Sequence[int], colour: str) -> str:
    """A long run has a bar for the highest of every few supersteps."""
    step = math.ceil(len(numbers) / _MAX_BARS)
    highest, bars = max(numbers), []
    for first in range(0, len(numbers), step):
        number, last = max(numbers[first : first + step]), min(first + step, len(numbers)) - 1
        when = f"superstep {first}" if first == last else f"supersteps {first} to {last}, at most"
        height = math.ceil(48 * math.log1p(number) / math.log1p(highest or 1))
        style = f"flex:1;height:{height}px;background:{colour};border-bottom:1px solid #8c959f"
        bars.append(f'<div title="{when}: {number:,}" style="{style}"></div>')
    row = f"display:flex;align-items:flex-end;height:50px;gap:{int(len(bars) <= 60)}px"
    return (
        f'<div style="width:260px;font-size:11px">'
        f"<div>{title}, at most {highest:,} (log scale)</div>"
        f'<div style="{row}">{"".join(bars)}</div>'
        f'<div style="display:flex;justify-content:space-between;opacity:.65">'
        f"<span>superstep 0</span><span>{len(numbers) - 1:,}</span></div></div>"
    )
