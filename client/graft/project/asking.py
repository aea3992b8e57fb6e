"""Sending a submission, and sending it again with the modules that the server asks for."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graft.connection import Client
from graft.diagnostics import Diagnostic, count, with_source_lines
from graft.errors import CompileError
from graft.progress import Waiting
from graft.project import imports
from graft.project.code_style import code_style
from graft.project.files import shown_path
from graft.project.libraries import Libraries
from graft.project.settings import PACK_KEYS
from graft.project.submission import Submission


def ask(
    client: Client, submission: Submission, options: Mapping[str, Any], libraries: Libraries
) -> dict[str, Any]:
    """The reply, with `diagnostics` that have their source lines."""
    options = {**code_style(submission.files[name] for name in submission.targets), **options}
    submission.add_needs(_brought_in(options.get("rules")), libraries)
    with Waiting(_doing(submission)) as waiting:
        while True:
            waiting.message = _doing(submission)
            try:
                reply = _post(client, submission, options)
            except CompileError as error:
                if submission.add_needs(error.needs, libraries):
                    continue
                error.diagnostics = _quoted(error.diagnostics, submission)
                raise
            if not submission.add_needs(reply.get("needs", ()), libraries):
                break
    remarks = Diagnostic.all_from_json(reply["diagnostics"])
    return {**reply, "diagnostics": _quoted(remarks, submission)}


def on_disk(diagnostics: Iterable[Diagnostic], submission: Submission) -> list[Diagnostic]:
    """With each file named as the user would, from the current folder."""
    return [
        dataclasses.replace(each, file=shown_path(submission.files[each.file].path))
        if each.file in submission.files
        else each
        for each in diagnostics
    ]


def _brought_in(rules: object) -> Iterator[str]:
    """What the rules import, so that the server knows a wrapper's attributes and keys.

    Rules of the wrong shape are for the server to refuse.
    """
    for rule in rules if isinstance(rules, list) else ():
        lines = rule.get("imports") if isinstance(rule, dict) else None
        text = (
            "\n".join(map(str, lines)).encode(errors="replace") if isinstance(lines, list) else b""
        )
        for module, listed in imports.from_imports(text):
            yield from (f"{module}.{name}" for name, _ in imports.bindings(listed))
        yield from (module for module, _ in imports.plain_imports(text))


def _doing(submission: Submission) -> str:
    others = len(submission.files) - len(submission.targets)
    doing = f"working on {count(len(submission.targets), 'file')}"
    return f"{doing}, reading {others:,} more" if others else doing


def _post(client: Client, submission: Submission, options: Mapping[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in options.items() if name not in PACK_KEYS}
    if context := submission.context:
        given = options.get("context") or []
        options = {**options, "context": context + (given if isinstance(given, list) else [given])}
    files = {name: file.utf8 for name, file in submission.files.items()}
    return client.post_files("/rewrite", files, options)


def _quoted(diagnostics: Iterable[Diagnostic], submission: Submission) -> list[Diagnostic]:
    diagnostics = list(diagnostics)
    named = {each.file for each in diagnostics}
    texts = {name: file.text for name, file in submission.files.items() if name in named}
    return with_source_lines(diagnostics, texts)
