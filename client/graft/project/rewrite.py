"""Rewriting a project's files: from paths to changes and diagnostics."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from graft.connection import Client
from graft.diagnostics import Diagnostic, with_source_lines
from graft.errors import CompileError
from graft.project.classes import unseen_classes
from graft.project.files import Change, shown_path
from graft.project.modules import Submission, gather


@dataclasses.dataclass
class Outcome:
    """Diagnostics name files as the user would, from the current folder.

    `origin` is the file to blame for those that name none.
    """

    file_count: int
    origin: Path = dataclasses.field(default_factory=Path)
    changes: list[Change] = dataclasses.field(default_factory=list)
    diagnostics: list[Diagnostic] = dataclasses.field(default_factory=list)
    refused: bool = False


def rewrite_files(client: Client, paths: Sequence[Path], options: Mapping[str, Any]) -> Outcome:
    """Nothing is written. A refusal of any part leaves the outcome with no changes."""
    outcome = Outcome(len(paths))
    submissions = gather(paths)
    for submission in submissions:
        try:
            reply = submit(client, submission, {**options, "emit": ["code"]})
        except CompileError as error:
            outcome.refused = True
            outcome.diagnostics += error.diagnostics or [
                Diagnostic("error", "refused", error.message)
            ]
            continue
        outcome.diagnostics += reply["diagnostics"]
        outcome.changes += [
            Change(submission.files[name], text)
            for name, text in sorted(reply["files"].items())
            if name in submission.targets
        ]
    if not outcome.refused:
        texts = (text for submission in submissions for text in submission.texts.values())
        unseen = unseen_classes(options, texts)
        outcome.diagnostics += unseen
        outcome.refused = any(each.severity == "error" for each in unseen)
    if outcome.refused:
        outcome.changes = []
    return outcome


def submit(client: Client, submission: Submission, options: Mapping[str, Any]) -> dict[str, Any]:
    """The server's reply, with its `diagnostics` located on disk."""
    if submission.context:
        options = {**options, "context": submission.context}
    try:
        reply = client.post("/rewrite", {"files": submission.texts, "options": options})
    except CompileError as error:
        error.diagnostics = _on_disk(error.diagnostics, submission)
        raise
    reply["diagnostics"] = _on_disk(map(Diagnostic.from_json, reply["diagnostics"]), submission)
    return reply


def _on_disk(diagnostics: Iterable[Diagnostic], submission: Submission) -> list[Diagnostic]:
    return [
        dataclasses.replace(each, file=shown_path(submission.files[each.file].path))
        if each.file in submission.files
        else each
        for each in with_source_lines(diagnostics, submission.texts)
    ]
