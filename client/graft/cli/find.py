"""`graft find`."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from graft.cli import terminal
from graft.connection import Client
from graft.diagnostics import count
from graft.errors import CompileError
from graft.project.asking import ask, on_disk
from graft.project.files import shown_path
from graft.project.libraries import Libraries
from graft.project.submission import Submission, gather_one


@click.command()
@click.argument("wanted", metavar="TYPE")
@click.argument("paths", nargs=-1, type=terminal.PATH, metavar="[PATH]...")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@click.option("--subclasses", is_flag=True, help="Subclasses of TYPE too.")
@click.option("--class", "classes", multiple=True, metavar="GLOB", help="Only these classes.")
@click.option("--framework", help="torch, mindspore or python.  [default: from the imports]")
@terminal.PYTHON
def find(
    wanted: str,
    paths: tuple[Path, ...],
    form: str,
    subclasses: bool,
    classes: tuple[str, ...],
    framework: str | None,
    python: str | None,
) -> None:
    """List where a layer is named, built and held, or a function is called.

    TYPE is a name such as nn.Conv2d, a glob such as 'nn.*Norm*', or a pattern with holes such as
    '$x * torch.sigmoid($x)'. The exit status is 1 if the list may be incomplete.
    """
    submission, warnings = gather_one(paths or (Path(),), with_dependents=True)
    match = {"pattern": wanted} if "$" in wanted else {"type": wanted, "subclasses": subclasses}
    flags = {"rules": [{"match": match, "find": True}], "class": classes, "framework": framework}
    options = {name: value for name, value in flags.items() if value}
    try:
        reply = ask(Client(), submission, options, Libraries.of_command(python))
    except CompileError as error:
        raise CompileError(error.message, on_disk(error.diagnostics, submission)) from None
    sites = [_on_disk(site, submission) for site in reply["rules"][0]["sites"]]
    if form == "json":
        terminal.emit(json.dumps(sites, indent=2).encode() + b"\n")
    else:
        terminal.emit("".join(_line(site) + "\n" for site in sites).encode())
    terminal.show_diagnostics(warnings + on_disk(reply["diagnostics"], submission))
    terminal.tell(count(len(sites), "site"))
    sys.exit(0 if reply["complete"] else terminal.EXIT_FINDINGS)


def _on_disk(place: Mapping[str, Any], submission: Submission) -> dict[str, Any]:
    file = submission.files.get(place["file"])
    shown = {**place, "file": shown_path(file.path) if file else place["file"]}
    if "built" in place:
        shown["built"] = _on_disk(place["built"], submission)
    return shown


def _position(place: Mapping[str, Any]) -> str:
    return f"{place['file']}:{place['line']}:{place['column']}"


def _line(site: Mapping[str, Any]) -> str:
    """`net.py:9:20: torch.nn.Linear(in_features=4) in Net.head, built at blocks.py:3:12`."""
    arguments = (
        " ".join((value if name.isdigit() else f"{name}={value}").split())
        for name, value in site.get("args", {}).items()
    )
    line = f"{_position(site)}:"
    if site.get("type"):
        line += f" {site['type']}({', '.join(arguments)})"
    if holder := ".".join(site[key] for key in ("class", "attr", "function") if site.get(key)):
        line += f" in {holder}"
    if _position(site.get("built", site)) != _position(site):
        line += f", built at {_position(site['built'])}"
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
