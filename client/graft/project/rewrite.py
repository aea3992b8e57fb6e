"""Rewriting a project's files: from paths to changes and diagnostics."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graft.connection import Client
from graft.diagnostics import Diagnostic
from graft.errors import CompileError
from graft.project.asking import ask, on_disk
from graft.project.changes import Change, hunks_by_file
from graft.project.classes import unseen_classes
from graft.project.discovery import Selection
from graft.project.libraries import Libraries
from graft.project.modules import Modules
from graft.project.submission import Submission, gather
from graft.trial.report import TrialReport


@dataclasses.dataclass
class Outcome:
    """Diagnostics name files as the user would, from the current folder.

    `origin` is the file to blame for those that name none.
    """

    file_count: int
    origin: Path = dataclasses.field(default_factory=Path)
    changes: list[Change] = dataclasses.field(default_factory=list)
    diagnostics: list[Diagnostic] = dataclasses.field(default_factory=list)
    complete: bool = True
    refused: bool = False
    submissions: list[Submission] = dataclasses.field(default_factory=list)
    trial: TrialReport | None = None

    @property
    def is_writable(self) -> bool:
        return not self.refused and (self.trial is None or self.trial.passed)


def rewrite_files(
    client: Client, selection: Selection, options: Mapping[str, Any], libraries: Libraries
) -> Outcome:
    """Nothing is written. A refusal of any part leaves the outcome with no changes."""
    submissions, unread = gather(Modules(selection), with_dependents=True)
    outcome = Outcome(len(selection.targets), complete=not unread, submissions=submissions)
    outcome.diagnostics = selection.warnings + unread
    outcome.refused = bool(outcome.diagnostics and options.get("strict"))
    for submission in submissions:
        try:
            reply = ask(client, submission, {**options, "emit": ["code", "diff"]}, libraries)
        except CompileError as error:
            outcome.refused = True
            outcome.diagnostics += on_disk(error.diagnostics, submission) or [
                Diagnostic("error", "refused", error.message)
            ]
            continue
        outcome.complete &= reply.get("complete", True)
        outcome.diagnostics += on_disk(reply["diagnostics"], submission)
        outcome.changes += _changes(reply, submission)
    if submissions and not outcome.refused:
        texts = (file.text for each in submissions for file in each.files.values())
        unseen = unseen_classes(options, texts)
        outcome.diagnostics += unseen
        outcome.refused = any(each.severity == "error" for each in unseen)
    outcome.changes = [] if outcome.refused else sorted(outcome.changes, key=_path_of)
    return outcome


def _path_of(change: Change) -> Path:
    return change.file.path


def _changes(reply: Mapping[str, Any], submission: Submission) -> list[Change]:
    """The diff has the files in the order of their names."""
    return [
        Change(submission.files[name], text, hunks)
        for (name, text), hunks in zip(sorted(reply["files"].items()), hunks_by_file(reply["diff"]))
        if name in submission.targets
    ]
