"""`graft udf compile` and `graft udf run`."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from graft.cli import terminal
from graft.errors import InputError
from graft.udf.app import App
from graft.udf.define import app_from_source
from graft.written import Written


@click.group()
def udf() -> None:
    """Compile and run Pregel and PIE programs."""


def _program_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--strict", is_flag=True, help="Fail on a warning."),
        click.option("--md-type", metavar="TYPE", help="In place of the decorator's."),
        click.option("--vd-type", metavar="TYPE", help="In place of the decorator's."),
        click.option("--model", type=click.Choice(["pregel", "pie"]), help="If undecorated."),
        click.option("--class", metavar="NAME", help="Which class, if FILE has several."),
        click.argument("file", type=terminal.FILE),
    ):
        command = option(command)
    return command


def _compile(file: Path, options: dict[str, Any]) -> App:
    app = app_from_source(file, options)
    app.compile(report=terminal.show_diagnostics)
    return app


@udf.command("compile")
@_program_options
@click.option(
    "-o",
    "--output",
    type=terminal.PATH,
    help="A .gar file for the bundle, a .pyx file or - for the Cython, or a folder for both.  "
    "[default: the current folder]",
)
def compile_command(file: Path, output: Path | None, **options: Any) -> None:
    """Compile FILE to Cython and a bundle that GraphScope runs."""
    app = _compile(file, options)
    forms = {".pyx": app.code.encode(), ".gar": app.gar}
    output = output or Path()
    if str(output) == "-":
        terminal.emit(forms[".pyx"])
        return
    if output.suffix in forms:
        files = {output: forms[output.suffix]}
    else:
        files = {output / f"{app.module}{ending}": content for ending, content in forms.items()}
    for path, content in files.items():
        terminal.emit(content, path)
        click.echo(path)


def _split_settings(_: click.Context, __: click.Parameter, pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair[1:]:
            raise click.BadParameter(f"`{pair}` is not NAME=VALUE")
    return {name: Written(value) for name, _, value in (pair.partition("=") for pair in pairs)}


@udf.command("run")
@_program_options
@click.option(
    "--edges",
    required=True,
    type=terminal.PATH,
    help="A CSV or Parquet file with an edge in each row; - reads standard input.",
)
@click.option("--vertices", type=terminal.PATH, help="A file of ids and their properties.")
@click.option("--source", metavar="COLUMN", help="Where an edge starts.  [default: the names tell]")
@click.option("--target", metavar="COLUMN", help="Where an edge ends.")
@click.option(
    "--set",
    "config",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_split_settings,
    help="A parameter, in JSON unless it is text; or what context.get_config(NAME) gives.",
)
@click.option("--undirected", is_flag=True, help="Each edge goes both ways.")
@click.option(
    "--header/--no-header",
    default=None,
    help="Whether the first row names the columns.  [default: the rows tell]",
)
@click.option(
    "--engine",
    type=click.Choice(["embedded", "python"]),
    help="python runs the source under CPython, with no server, for a debugger.",
)
@click.option(
    "--fragments", metavar="N", type=click.IntRange(min=1), help="Partition as N workers would."
)
@click.option(
    "--max-supersteps",
    metavar="N",
    type=click.IntRange(min=1),
    help="Stop a program that does not halt.  [default: 10000, or more while it progresses]",
)
@click.option(
    "-o", "--output", type=terminal.FILE, help="Write to this file: Parquet if it ends in .parquet."
)
def run_command(
    file: Path,
    edges: Path,
    vertices: Path | None,
    config: dict[str, str],
    undirected: bool,
    engine: str | None,
    output: Path | None,
    **options: Any,
) -> None:
    """Run FILE on a graph, here, and print CSV with a row for each vertex.

    FILE is a program's source, or a bundle (.gar), which needs no server.
    """
    from graft.graphs.graph import Graph
    from graft.graphs.output import to_csv, to_parquet
    from graft.udf.embedded import run_embedded

    layout = {name: options.pop(name) for name in ("source", "target", "header")}
    limits = {name: n for name in ("fragments", "max_supersteps") if (n := options.pop(name))}
    app = _load(file, engine, options)
    graph = Graph(_input(edges), vertices and _input(vertices), directed=not undirected, **layout)
    # What the program prints must stay out of the CSV.
    with contextlib.redirect_stdout(sys.stderr), terminal.showing_warnings():
        if app is not None:
            result = app.run(graph, config=config, engine=engine, **limits)
        else:
            result = run_embedded(_read_bundle(file, options), graph, config, **limits)
    is_parquet = output is not None and output.suffix.lower() == ".parquet"
    terminal.emit(to_parquet(result) if is_parquet else to_csv(result), output)


def _load(file: Path, engine: str | None, options: dict[str, Any]) -> App | None:
    """None for a bundle."""
    if file.suffix != ".gar":
        return app_from_source(file, options) if engine == "python" else _compile(file, options)
    if engine == "python":
        raise click.UsageError("--engine python needs the program's source, not a bundle")
    return None


def _input(path: Path) -> Path:
    return Path("/dev/stdin") if str(path) == "-" else path


def _read_bundle(file: Path, options: dict[str, Any]) -> bytes:
    for name, value in options.items():
        if value:
            raise click.UsageError(f"--{name.replace('_', '-')} does not apply to a bundle")
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
