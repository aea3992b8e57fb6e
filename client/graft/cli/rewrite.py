"""`graft rewrite`."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from graft.cli import terminal, trying
from graft.cli.reports import REPORTS
from graft.connection import Client
from graft.diagnostics import by_cause, count
from graft.errors import InputError
from graft.project.discovery import Selection
from graft.project.files import shown_path
from graft.project.libraries import Libraries
from graft.project.rewrite import Outcome, rewrite_files
from graft.project.settings import PACK_KEYS, Settings, common_folder, load_settings
from graft.project.writing import write_changes
from graft.trial.report import FAULTS
from graft.trial.staging import finish, staging

# What a `forbid` rule fails with where it cannot tell whether a site matches.
_UNDECIDED = {
    "built-by-framework",
    "call-not-edited",
    "class-escapes",
    "context-skipped",
    "shared-site",
    "undecided-match",
}
# Errors by which the rules find fault with the source; any other means that the job failed.
_FINDINGS = {"forbidden", "unexpected-count", "unseen-class", *FAULTS}
_MODIFIERS = {"strict", "framework", "class", "entry", *PACK_KEYS}


@click.command(cls=trying.OrderedCommand)
@click.argument("paths", nargs=-1, type=terminal.PATH, metavar="[PATH]...")
@click.option(
    "--rules",
    "rule_file",
    type=terminal.FILE,
    help="Rules in JSON or TOML.  [default: [tool.graft] in pyproject.toml]",
)
@click.option("--use", "packs", multiple=True, metavar="NAME", help="A pack of the server's rules.")
@click.option("--diff", is_flag=True, help="Print a diff. The default with no --check or --write.")
@click.option("--check", is_flag=True, help="Exit with 1 if a file would change.")
@click.option("--write", is_flag=True, help="Replace the files.")
@click.option(
    "--format",
    "report",
    type=click.Choice(["text", *REPORTS]),
    default="text",
    help="How findings are reported.",
)
@click.option("--style", type=click.Choice(["patch", "flat", "opt"]), help="[default: patch]")
@click.option("--framework", help="torch, mindspore or python.  [default: from the imports]")
@click.option("--class", "classes", multiple=True, metavar="GLOB", help="Only these classes.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip files, as in .gitignore.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="MODULE:CALL",
    help="Try the result first, as in 'torchvision.models:resnet18(num_classes=10)'.",
)
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="SHAPE",
    help="An input of the model before it, as in 2,3,64,64 or input_ids=2,16:int:1000.",
)
@click.option(
    "--convert",
    nargs=2,
    type=terminal.PATH,
    metavar="OLD NEW",
    help="Write the model's checkpoint for the new source.",
)
@terminal.PYTHON
@click.option("--strict", is_flag=True, help="Fail on a warning.")
def rewrite(
    paths: tuple[Path, ...],
    rule_file: Path | None,
    packs: tuple[str, ...],
    diff: bool,
    check: bool,
    write: bool,
    report: str,
    classes: tuple[str, ...],
    exclude: tuple[str, ...],
    models: tuple[str, ...],
    inputs: tuple[str, ...],
    convert: tuple[Path, Path] | None,
    python: str | None,
    **options: Any,
) -> None:
    """Edit model source by rule.

    A PATH is a file or a folder, by default the current one. Files that these need, and
    those that use them, are read but never changed.

    \b
    Exit status:
      0  all is well
      1  --check found a change; a site or a file was left out; or a `forbid` or
         `expect` rule, --strict or the trial run failed
      2  the job could not be done; nothing was written
    """
    if check and write:
        raise click.UsageError("--check writes nothing, so it cannot go with --write")
    if diff and report == "sarif":
        raise click.UsageError("--diff and --format sarif would both go to standard output")
    if (inputs or convert) and not models:
        raise click.UsageError(f"{'--convert' if convert else '--input'} needs a --model")
    if convert and (check or len(models) > 1):
        raise click.UsageError(
            "--convert writes one model's checkpoint, and cannot go with --check"
        )
    tried = trying.models_of(models, inputs) if models else []
    paths = paths or (Path(),)
    settings = _settings(paths, rule_file, packs, {**options, "class": classes})
    settings.exclude += [_as_pattern(each, settings.folder) for each in exclude]
    libraries = Libraries.of_command(python)
    selection = Selection(paths, settings)
    client = Client()
    with staging(*convert) if convert else contextlib.nullcontext() as conversion:
        outcome = rewrite_files(client, selection, settings.options, libraries)
        outcome.origin = settings.origin or Path(next(iter(selection.targets), ""))
        if tried and not outcome.refused:
            trying.try_outcome(outcome, client, settings, tried, libraries.python, conversion)
        written = write and outcome.is_writable
        if written:
            write_changes(outcome.changes)
        if conversion and outcome.is_writable:
            finish(conversion)

    if report == "text":
        terminal.show_diagnostics(outcome.diagnostics)
    else:
        terminal.emit(REPORTS[report](outcome, written).encode())
    shows_diff = report != "json" and (diff or (report == "text" and not check and not write))
    if shows_diff:
        _show_diff(outcome, fenced=report == "github")
    else:
        for change in outcome.changes:
            verb = "rewrote" if written else "would rewrite"
            terminal.tell(f"{verb} {shown_path(change.file.path)}")
    if outcome.trial is not None:
        terminal.tell(repr(outcome.trial))
    if convert and outcome.is_writable:
        terminal.tell(f"wrote {convert[1]}")
    terminal.tell(_summary(outcome, written, wanted=write or bool(convert)))
    sys.exit(_exit_status(outcome, check))


def _settings(
    paths: tuple[Path, ...], rule_file: Path | None, packs: tuple[str, ...], flags: dict[str, Any]
) -> Settings:
    """Packs follow the rules of --rules, and take the place of the project's."""
    settings = load_settings(common_folder(paths), rule_file)
    own = (settings.options.get("rules") or []) if rule_file else []
    if packs and isinstance(own, list):
        settings.options["rules"] = [*own, *({"use": name} for name in packs)]
    settings.options.update({name: value for name, value in flags.items() if value})
    # A check with nothing to check for would pass for ever.
    if not any(value for name, value in settings.options.items() if name not in _MODIFIERS):
        raise InputError(
            f"{rule_file} holds no rules"
            if rule_file
            else "no rules: give --rules FILE or --use PACK, "
            "or put them under [tool.graft] in pyproject.toml"
        )
    return settings


def _as_pattern(word: str, folder: Path) -> str:
    """A shell completes a path as `./old` or in full, which as a pattern would match nothing."""
    path = Path(os.path.abspath(word))
    if word.startswith(("./", "../", f"{folder}/")) and path.is_relative_to(folder):
        return f"/{path.relative_to(folder).as_posix()}"
    return word


def _show_diff(outcome: Outcome, fenced: bool) -> None:
    diff = b"".join(change.diff() for change in outcome.changes)
    if fenced and diff:
        # GitHub would take a source line that starts with `::` for a command.
        fence = os.urandom(32).hex().encode()
        diff = b"::stop-commands::%s\n%s::%s::\n" % (fence, diff, fence)
    terminal.show_diff(diff)


def _summary(outcome: Outcome, written: bool, wanted: bool) -> str:
    changed, unchanged = len(outcome.changes), outcome.file_count - len(outcome.changes)
    parts = []
    if changed:
        parts.append(f"{count(changed, 'file')} {'rewritten' if written else 'would change'}")
    if unchanged:
        parts.append(f"{count(unchanged, 'file')} {'checked' if outcome.refused else 'unchanged'}")
    for severity in ("error", "warning"):
        if number := len(by_cause(d for d in outcome.diagnostics if d.severity == severity)):
            parts.append(count(number, severity))
    if wanted and not outcome.is_writable:
        parts.append("nothing written")
    if not outcome.refused and not outcome.complete:
        parts.append("the run is incomplete")
    return ", ".join(parts) or "no Python files found"


def _exit_status(outcome: Outcome, check: bool) -> int:
    errors = {each.code for each in outcome.diagnostics if each.severity == "error"}
    if errors - _FINDINGS - _UNDECIDED:
        return terminal.EXIT_ERROR
    has_failed = not outcome.is_writable or not outcome.complete or (check and outcome.changes)
    return terminal.EXIT_FINDINGS if has_failed else 0
