"""`graft.rewrite`, for notebooks and scripts."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from graft.connection import Client
from graft.diagnostics import Diagnostic, count
from graft.drawing import draw_svg
from graft.errors import CompileError, GraftError, InputError, TrialError, warn_of
from graft.networks import NOTEBOOK_FILE, Sources
from graft.opt import apply_opt
from graft.project.asking import ask
from graft.project.classes import unseen_classes
from graft.project.files import UNREAD, names_a_file
from graft.project.libraries import Libraries
from graft.project.settings import read_rule_file
from graft.project.submission import gather_one
from graft.trial.report import TrialReport

Rules = Union[Sequence[Mapping[str, Any]], Mapping[str, Any], str, "os.PathLike[str]"]

_DRAWING_SECONDS = 10


def rewrite(
    source: Any, rules: Rules = (), *, client: Client | None = None, **options: Any
) -> RewriteResult:
    """Edits a model's source by rule. No file and no live object changes.

    `source` is text, a dict of texts by path, the path of a file or folder, a network, or its
    class. `rules` is a list of rules, one rule, or the path of a rule file. `options` are those
    of /rewrite, with `class_name` for `class`.
    """
    if "class_name" in options:
        options["class"] = options.pop("class_name")
    if "emit" in options:
        raise InputError("`emit` is not needed: the result fetches each form when it is read")
    if isinstance(rules, (str, os.PathLike)):
        options = {**read_rule_file(Path(rules)), **options}
    else:
        options["rules"] = [rules] if isinstance(rules, Mapping) else list(rules)
    return RewriteResult(client or Client(), source, options)


class RewriteResult:
    """Shows as a coloured diff and a drawn graph in a notebook."""

    def __init__(self, client: Client, source: Any, options: Mapping[str, Any]) -> None:
        self._client, self._source, self._options = client, source, dict(options)
        self._exclude = self._options.pop("exclude", None)
        self._sources = _sources_of(source, self._exclude)
        files = self._sources.submission.files
        reply = self._ask(self._sources, emit=["code", "diff"])
        self.changed: bool = reply["changed"]
        self.complete: bool = reply.get("complete", True) and all(
            each.code not in UNREAD for each in self._sources.warnings
        )
        self.files: dict[str, str] = reply["files"]
        self.diff: str = reply["diff"]
        self.rules: list[dict[str, Any]] = reply["rules"]
        unseen = unseen_classes(options, (file.text for file in files.values()))
        remarks = self._sources.warnings + unseen
        if remarks and options.get("strict"):
            raise CompileError(remarks[0].message, remarks)
        self.diagnostics: list[Diagnostic] = reply["diagnostics"] + remarks
        warn_of(self.diagnostics)

    @property
    def code(self) -> str:
        """The whole result, where there is one file."""
        names = self._sources.submission.targets
        if len(names) != 1:
            raise InputError(f"the result has {count(len(names), 'file')}; read `files`")
        (name,) = names
        return self.files.get(name, self._sources.submission.files[name].text)

    @functools.cached_property
    def graphs(self) -> list[dict[str, Any]]:
        return list(self._ask(self._sources, emit=["graph"])["graphs"])

    @functools.cached_property
    def table(self) -> str:
        return str(self._ask(self._sources, emit=["table"])["table"])

    @functools.cached_property
    def dot(self) -> str:
        return str(self._ask(self._sources, emit=["dot"])["dot"])

    @property
    def svg(self) -> str:
        return draw_svg(self.dot.encode()).decode()

    def apply(self, network: Any = None) -> Any:
        """A network that has the edits and shares the weights of `network`, which stays as it is.

        This runs the classes that the server wrote in `opt` style. By default `network` is the
        one that was rewritten.
        """
        was_live = not _is_text_or_path(self._source)
        if network is None and was_live:
            network = self._source
        if network is None or isinstance(network, type):
            raise InputError("apply() needs a built network, as in result.apply(Net())")
        sources = Sources.from_network(network, self._exclude) if was_live else self._sources
        reply = self._ask(sources, style="opt", emit=["code"])
        warn_of(each for each in reply["diagnostics"] if each not in self.diagnostics)
        sent = sources.submission
        return apply_opt(
            network, {name: sent.files[name].text for name in sent.targets}, reply["files"]
        )

    def verify(self, make: Any, inputs: Any = None) -> TrialReport:
        """Builds the model from the old and the new source, in processes of their own, and
        compares the new one with the live edit. Raises TrialError if they differ.

        `make` is a class, a function that builds the model, or 'MODULE:CALL'. A function with one
        parameter gets the rewritten module. `inputs` is a tensor or a shape, a list of them, or a
        dict of them by keyword. A shape is a tuple of sizes, or text as for --input.
        """
        from graft.trial.expectation import expectation_of
        from graft.trial.job import Job
        from graft.trial.models import model_of
        from graft.trial.running import files_of, import_roots, run_trial

        sent = self._sources.submission
        files = files_of(sent, self.files)
        search_path = [*map(os.path.abspath, sys.path), *import_roots(sent)]
        expectation = expectation_of(self._options, self._client.get)
        job = Job([model_of(make, inputs, files)], files, search_path, expectation)
        report = run_trial(job, sys.executable, strict=bool(self._options.get("strict")))
        if not report.passed:
            raise TrialError(report)
        warn_of(report.diagnostics)
        return report

    def _ask(self, sources: Sources, **options: Any) -> dict[str, Any]:
        sent = sources.submission
        try:
            reply = ask(self._client, sent, {**self._options, **options}, Libraries())
        except CompileError as error:
            raise CompileError(error.message, _locate(error.diagnostics, sources)) from None
        for name, text in reply.get("files", {}).items():
            if name in sent.files and sent.files[name].encoding == "utf-8-sig":
                reply["files"][name] = text.removeprefix("\ufeff")
        return {**reply, "diagnostics": _locate(reply["diagnostics"], sources)}

    def _summary(self) -> str:
        files = f"{count(len(self.files), 'file')} changed" if self.changed else "Nothing changed"
        if not self.complete:
            files = f"Incomplete. {files}"
        if not self.rules:
            return files
        sites = sum(rule["matches"] for rule in self.rules)
        return f"{files}: {count(len(self.rules), 'rule')} matched {count(sites, 'site')}"

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.diff}".rstrip()

    def _repr_html_(self) -> str:
        from graft import display

        try:
            graph = self._graph_html()
        except GraftError as error:
            graph = display.text_html(str(error))
        return display.rewrite_html(self._summary(), self.diff, self.diagnostics, graph)

    def _graph_html(self) -> str:
        from graft import display

        if not self.graphs:
            return ""
        try:
            return display.svg_html(draw_svg(self.dot.encode(), _DRAWING_SECONDS))
        except GraftError as error:
            return display.text_html(f"{self.table}\n({error})")


def _is_text_or_path(source: Any) -> bool:
    return isinstance(source, (str, os.PathLike, dict))


def _sources_of(source: Any, exclude: Sequence[str] | None) -> Sources:
    if names_a_file(source):
        return Sources(*gather_one([Path(source)], exclude, with_dependents=True))
    if not _is_text_or_path(source):
        return Sources.from_network(source, exclude)
    sources = Sources(*gather_one([], exclude, with_dependents=False))
    for name, text in (source if isinstance(source, dict) else {"model.py": source}).items():
        sources.submission.add_text(name, text)
    return sources


def _locate(diagnostics: list[Diagnostic], sources: Sources) -> list[Diagnostic]:
    return [
        sources.listing.locate(each) if sources.listing and each.file == NOTEBOOK_FILE else each
        for each in diagnostics
    ]
