"""A rewrite's outcome for programs: GitHub annotations, SARIF and JSON."""

from __future__ import annotations

import dataclasses
import json
import os
import textwrap
from pathlib import Path
from typing import Any
from urllib.parse import quote

from graft import __version__
from graft.diagnostics import Diagnostic
from graft.project.files import shown_path
from graft.project.folders import checkout_top, is_within, name_within
from graft.project.rewrite import Outcome

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_GITHUB_MESSAGE = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_GITHUB_PROPERTY = {ord(character): f"%{ord(character):02X}" for character in "%\r\n:,"}
# In a SARIF message, `{0}` is a placeholder and `layers[0](1)` a link.
_SARIF_MESSAGE = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"})


def github_report(outcome: Outcome, written: bool) -> str:
    return "".join(_annotation(finding) for finding in _findings(outcome, written))


def sarif_report(outcome: Outcome, written: bool) -> str:
    findings = _findings(outcome, written)
    rules = [_sarif_rule(code) for code in sorted({finding.code for finding in findings})]
    run = {
        "tool": {"driver": {"name": "graft", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, outcome.origin) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return _dump({"$schema": schema, "version": "2.1.0", "runs": [run]})


def json_report(outcome: Outcome, written: bool) -> str:
    changes = [
        {"file": shown_path(change.file.path), "diff": change.diff().decode(errors="replace")}
        for change in outcome.changes
    ]
    return _dump(
        {
            "version": 1,
            "checked": outcome.file_count,
            "changed": bool(changes),
            "complete": outcome.complete and not outcome.refused,
            "written": written and bool(changes),
            "files": changes,
            "diagnostics": [dataclasses.asdict(each) for each in outcome.diagnostics],
            **({} if outcome.trial is None else {"trial": outcome.trial.to_json()}),
        }
    )


REPORTS = {"github": github_report, "sarif": sarif_report, "json": json_report}


def _dump(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2) + "\n"


def _findings(outcome: Outcome, written: bool) -> list[Diagnostic]:
    """The diagnostics, and one more for each block of lines that still has to change."""
    findings = list(outcome.diagnostics)
    for change in [] if written else outcome.changes:
        file = shown_path(change.file.path)
        lines = change.file.text.split("\n")
        for first, last, text in change.blocks():
            new = textwrap.dedent(text.replace("\r\n", "\n")).rstrip()
            action = f"write here:\n{new}" if new else "remove these lines"
            message = f"`graft rewrite --write` would {action}"
            place = first, 1, last, len(lines[last - 1].rstrip("\r")) + 1
            findings.append(Diagnostic("error", "would-rewrite", message, file, *place))
    return findings


def _path_in_repository(file: str | Path) -> str:
    """GitHub reads a path from the repository's top, whichever folder the command ran in."""
    path = os.path.abspath(file)
    for top in (checkout_top(os.getcwd()), checkout_top(path)):
        if top and is_within(path, top):
            return name_within(path, top)
    return shown_path(path)


def _full_message(finding: Diagnostic) -> str:
    return f"{finding.message}\nhint: {finding.hint}" if finding.hint else finding.message


def _annotation(finding: Diagnostic) -> str:
    file = finding.file and _path_in_repository(finding.file)
    properties = {"file": file, "line": finding.line, "endLine": finding.end_line}
    # GitHub drops an annotation that has columns and spans several lines.
    if finding.end_line in (None, finding.line) and finding.code != "would-rewrite":
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    properties["title"] = f"graft ({finding.code})"
    listed = ",".join(
        f"{name}={str(value).translate(_GITHUB_PROPERTY)}"
        for name, value in properties.items()
        if value
    )
    message = _full_message(finding).translate(_GITHUB_MESSAGE)
    return f"::{_GITHUB_LEVELS[finding.severity]} {listed}::{message}\n"


def _sarif_rule(code: str) -> dict[str, Any]:
    """Code scanning requires all three texts."""
    if code == "would-rewrite":
        summary = "A rewrite rule would change these lines"
        advice = "Run `graft rewrite --write`, and commit the result."
    else:
        summary = code.replace("-", " ").capitalize()
        advice = f"The message gives the cause. Graft's manual lists `{code}` with its remedy."
    return {
        "id": code,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": f"{summary}, as found by `graft rewrite`."},
        "help": {"text": advice},
    }


def _sarif_result(finding: Diagnostic, origin: Path) -> dict[str, Any]:
    """Code scanning refuses a whole report if one result has no location."""
    line, column = finding.line or 1, finding.column or 1
    region = {
        "startLine": line,
        "startColumn": column,
        "endLine": finding.end_line or line,
        "endColumn": finding.end_column or max(column, len(finding.source_line or "") + 1),
    }
    location = {
        "artifactLocation": {
            "uri": quote(os.fsencode(_path_in_repository(finding.file or origin)))
        },
        "region": region,
    }
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": _full_message(finding).translate(_SARIF_MESSAGE)},
        "locations": [{"physicalLocation": location}],
    }
