"""What the commands share: results go to standard output, and all else to standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from graft.diagnostics import Diagnostic, printable
from graft.errors import InputError

EXIT_FINDINGS = 1
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

FILE = click.Path(dir_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)

_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


def tell(message: str | Text) -> None:
    text = Text(printable(message)) if isinstance(message, str) else message
    Console(stderr=True).print(text, soft_wrap=True)


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        tell(diagnostic.render().append("\n"))


def show_diff(diff: bytes) -> None:
    """In colour on a terminal; anywhere else, the very bytes that `git apply` needs."""
    if not sys.stdout.isatty():
        emit(diff)
        return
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
