"""`graft graph`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from graft.cli import terminal
from graft.connection import Client
from graft.drawing import draw_svg
from graft.errors import CompileError, InputError
from graft.project.asking import ask, on_disk
from graft.project.libraries import Libraries
from graft.project.submission import gather_one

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
@terminal.PYTHON
def graph(
    paths: tuple[Path, ...],
    form: str | None,
    output: Path | None,
    classes: tuple[str, ...],
    entry: tuple[str, ...],
    framework: str | None,
    python: str | None,
) -> None:
    """Show a model's dataflow, with the names of its nodes."""
    ending = output.suffix[1:].lower() if output else ""
    ending = "dot" if ending == "gv" else ending
    if not form and ending in _PICTURES:
        raise click.UsageError(f"cannot draw a .{ending} file; write .svg, or .dot for Graphviz")
    form = form or (ending if ending in _FORMATS else "table")
    libraries = Libraries.of_command(python)
    submission, warnings = gather_one(paths, with_dependents=False)

    drawn = {"table": ["table"], "json": []}.get(form, ["dot"])
    flags = {"emit": ["graph", *drawn], "class": classes, "entry": entry, "framework": framework}
    options = {name: value for name, value in flags.items() if value}
    try:
        reply = ask(Client(), submission, options, libraries)
    except CompileError as error:
        raise CompileError(error.message, on_disk(error.diagnostics, submission)) from None
    terminal.show_diagnostics(warnings + on_disk(reply["diagnostics"], submission))
    if not reply["graphs"]:
        raise InputError("no function to graph; see --class, --entry and --framework")
    if form == "json":
        content = json.dumps(reply["graphs"], indent=2).encode() + b"\n"
    else:
        content = reply[drawn[0]].encode()
    terminal.emit(draw_svg(content) if form == "svg" else content, output)
