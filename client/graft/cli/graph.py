"""`graft graph`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from graft.cli import terminal
from graft.connection import Client
from graft.drawing import draw_svg
from graft.errors import InputError
from graft.project.discovery import find_sources
from graft.project.modules import gather
from graft.project.rewrite import submit
from graft.project.settings import Settings

_FORMATS = ["table", "dot", "svg", "json"]
_PICTURES = ("png", "jpg", "jpeg", "pdf")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=terminal.PATH, metavar="PATH...")
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="svg needs Graphviz.  [default: by the ending of --output, else table]",
)
@click.option("-o", "--output", type=terminal.FILE, help="Write to this file.")
@click.option("--class", "classes", multiple=True, metavar="GLOB", help="Only these classes.")
@click.option("--entry", multiple=True, metavar="GLOB", help="[default: forward, construct]")
@click.option("--framework", help="torch, mindspore or python.  [default: from the imports]")
def graph(
    paths: tuple[Path, ...],
    form: str | None,
    output: Path | None,
    classes: tuple[str, ...],
    entry: tuple[str, ...],
    framework: str | None,
) -> None:
    """Show a model's dataflow, with the names of its nodes."""
    ending = output.suffix[1:].lower() if output else ""
    ending = "dot" if ending == "gv" else ending
    if not form and ending in _PICTURES:
        raise click.UsageError(f"cannot draw a .{ending} file; write .svg, or .dot for Graphviz")
    form = form or (ending if ending in _FORMATS else "table")
    submissions = gather(find_sources(paths, Settings()))
    if not submissions:
        raise InputError("no Python files found")
    if len(submissions) > 1:
        raise InputError("these paths hold several modules of one name; graph one folder at a time")

    drawn = {"table": ["table"], "json": []}.get(form, ["dot"])
    flags = {"emit": ["graph", *drawn], "class": classes, "entry": entry, "framework": framework}
    reply = submit(
        Client(), submissions[0], {name: value for name, value in flags.items() if value}
    )
    terminal.show_diagnostics(reply["diagnostics"])
    if not reply["graphs"]:
        raise InputError("no function to graph; see --class, --entry and --framework")
    if form == "json":
        content = json.dumps(reply["graphs"], indent=2).encode() + b"\n"
    else:
        content = reply[drawn[0]].encode()
    terminal.emit(draw_svg(content) if form == "svg" else content, output)
