"""What the commands share: results go to standard output, and all else to standard error."""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from graft.diagnostics import Diagnostic, by_cause, printable
from graft.errors import GraftError, GraftWarning, InputError

EXIT_FINDINGS = 1
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

FILE = click.Path(dir_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)
PYTHON = click.option(
    "--python",
    metavar="PATH",
    help="The interpreter or environment that has the libraries.  [default: the active one]",
)

_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def show_error(error: GraftError) -> None:
    from rich.console import Console

    Console(stderr=True).print(error.render(), soft_wrap=True)


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    if not sys.stderr.isatty() and "FORCE_COLOR" not in os.environ:
        click.echo("".join(f"{each}\n\n" for each in by_cause(diagnostics)), nl=False, err=True)
        return
    from rich.console import Console

    console = Console(stderr=True)
    for cause in by_cause(diagnostics):
        console.print(cause.render().append("\n"), soft_wrap=True)


@contextlib.contextmanager
def showing_warnings() -> Iterator[None]:
    """What the library warns of looks like any other diagnostic."""

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        diagnostic = getattr(message, "diagnostic", None)
        show_diagnostics(
            [diagnostic or Diagnostic("warning", type(message).__name__, str(message))]
        )

    with warnings.catch_warnings():
        warnings.simplefilter("always", GraftWarning)
        warnings.showwarning = show
        yield


def show_diff(diff: bytes) -> None:
    """In colour on a terminal; anywhere else, the very bytes that `git apply` needs."""
    if not sys.stdout.isatty():
        emit(diff)
        return
    from rich.console import Console
    from rich.text import Text

    text = Text()
    for line in diff.decode(errors="replace").split("\n")[:-1]:
        style = next((style for mark, style in _DIFF_STYLES.items() if line.startswith(mark)), "")
        text.append(printable(line.rstrip("\r")) + "\n", style)
    Console().print(text, soft_wrap=True, end="")


def emit(content: bytes, output: Path | None = None) -> None:
    if output is None or str(output) == "-":
        click.echo(content, nl=False)
        return
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from None
