"""How results look in a notebook. Styles are inline, and suit light and dark themes."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import CythonLexer

from graft.diagnostics import Diagnostic, count

_PRE = (
    "font:13px/1.35 var(--jp-code-font-family,monospace);white-space:pre;"
    "margin:4px 0;padding:6px 0;overflow:auto;max-height:40em"
)
_DIFF_STYLES = {
    "+++": "font-weight:bold",
    "---": "font-weight:bold",
    "@@": "background:#388bfd1f;opacity:.75",
    "+": "background:#2ea04333",
    "-": "background:#f8514933",
}


def app_html(reply: Mapping[str, Any], diagnostics: Sequence[Diagnostic]) -> str:
    model = "PIE" if reply["model"] == "pie" else "Pregel"
    name, values, messages = (escape(reply[field]) for field in ("class", "vd_type", "md_type"))
    formatter = HtmlFormatter(noclasses=True, nowrap=True, style="friendly")
    code = highlight(reply["code"], CythonLexer(), formatter)
    return (
        f"<div><b>{name}</b>: {model} program with <code>{values}</code> values and "
        f"<code>{messages}</code> messages</div>"
        + section(
            "Cython",
            f'<pre style="{_PRE};padding:8px;background:#f6f8fa;color:#1f2328">{code}</pre>',
        )
        + _remarks(diagnostics)
    )


def rewrite_html(summary: str, diff: str, diagnostics: Sequence[Diagnostic], graph: str) -> str:
    return (
        f"<div><b>{escape(summary)}</b></div>"
        + (section("Diff", _diff(diff), is_open=True) if diff else "")
        + _remarks(diagnostics)
        + (section("Graph", graph, is_open=True) if graph else "")
    )


def svg_html(svg: bytes, description: str = "dataflow graph") -> str:
    """As an image, a drawing can run no script and survives the notebook's sanitiser."""
    address = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = f'<img alt="{description}" style="max-width:100%" src="{address}">'
    return f'<div style="overflow:auto;max-height:48em">{image}</div>'


def text_html(text: str) -> str:
    return f'<pre style="{_PRE}">{escape(text)}</pre>'


def section(title: str, body: str, *, is_open: bool = False) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{title}</summary>'
    return f"<details{' open' * is_open}>{summary}{body}</details>"


def _remarks(diagnostics: Sequence[Diagnostic]) -> str:
    if not diagnostics:
        return ""
    severities = [each.severity for each in diagnostics]
    title = ", ".join(count(severities.count(each), each) for each in dict.fromkeys(severities))
    return section(title, text_html("\n\n".join(map(str, diagnostics))))


def _diff(diff: str) -> str:
    rows = []
    for line in diff.removesuffix("\n").split("\n"):
        style = next((style for mark, style in _DIFF_STYLES.items() if line.startswith(mark)), "")
        text = escape(line.rstrip("\r"))
        rows.append(f'<span style="display:block;padding:0 8px;{style}">{text}</span>')
    return f'<pre style="{_PRE}">{"".join(rows)}</pre>'
