"""`graft.rewrite`, for notebooks and scripts."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from graft.connection import Client
from graft.diagnostics import Diagnostic, count, with_source_lines
from graft.drawing import draw_svg
from graft.errors import CompileError, GraftError, InputError, warn_of
from graft.networks import NOTEBOOK_FILE, Sources
from graft.opt import apply_opt
from graft.project.classes import unseen_classes
from graft.project.discovery import find_sources
from graft.project.files import names_a_file
from graft.project.settings import Settings, read_rule_file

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
        options.pop("exclude", None)
    else:
        options["rules"] = [rules] if isinstance(rules, Mapping) else list(rules)
    return RewriteResult(client or Client(), source, options)


class RewriteResult:
    """Shows as a coloured diff and a drawn graph in a notebook."""

    def __init__(self, client: Client, source: Any, options: Mapping[str, Any]) -> None:
        self._client, self._source, self._options = client, source, options
        self._sources = _sources_of(source)
        reply = self._ask(self._sources, emit=["code", "diff"])
        self.changed: bool = reply["changed"]
        self.files: dict[str, str] = reply["files"]
        self.diff: str = reply["diff"]
        self.rules: list[dict[str, Any]] = reply["rules"]
        unseen = unseen_classes(options, self._sources.texts.values())
        if unseen and options.get("strict"):
            raise CompileError(unseen[0].message, unseen)
        self.diagnostics: list[Diagnostic] = reply["diagnostics"] + unseen
        warn_of(self.diagnostics)

    @property
    def code(self) -> str:
        """The whole result, where there is one file."""
        names = self._sources.texts.keys() - set(self._sources.context)
        if len(names) != 1:
            raise InputError(f"the result has {count(len(names), 'file')}; read `files`")
        (name,) = names
        return self.files.get(name, self._sources.texts[name])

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
        sources = Sources.from_network(network) if was_live else self._sources
        reply = self._ask(sources, style="opt", emit=["code"])
        warn_of(each for each in reply["diagnostics"] if each not in self.diagnostics)
        return apply_opt(network, sources.texts, reply["files"])

    def _ask(self, sources: Sources, **options: Any) -> dict[str, Any]:
        options = {**self._options, **options}
        if sources.context:
            options["context"] = sources.context
        try:
            reply = self._client.post("/rewrite", {"files": sources.texts, "options": options})
        except CompileError as error:
            raise CompileError(error.message, _locate(error.diagnostics, sources)) from None
        remarks = [Diagnostic.from_json(each) for each in reply["diagnostics"]]
        return {**reply, "diagnostics": _locate(remarks, sources)}

    def _summary(self) -> str:
        files = f"{count(len(self.files), 'file')} changed" if self.changed else "Nothing changed"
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


def _sources_of(source: Any) -> Sources:
    if names_a_file(source):
        return Sources.from_paths(find_sources([Path(source)], Settings()))
    if _is_text_or_path(source):
        return Sources(dict(source) if isinstance(source, dict) else {"model.py": source})
    return Sources.from_network(source)


def _locate(diagnostics: list[Diagnostic], sources: Sources) -> list[Diagnostic]:
    return [
        sources.listing.locate(each) if sources.listing and each.file == NOTEBOOK_FILE else each
        for each in with_source_lines(diagnostics, sources.texts)
    ]
