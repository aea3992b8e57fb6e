"""The files of one request: the targets, and those that go with them as context.

The server derives a module's name from its path, so each file is sent under its path from its root.
"""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from graft.diagnostics import Diagnostic
from graft.errors import InputError
from graft.project import folders, imports
from graft.project.dependents import dependents
from graft.project.discovery import Selection
from graft.project.files import SourceFile, UnreadableFile
from graft.project.folders import is_within, name_within
from graft.project.libraries import Libraries
from graft.project.modules import FRAMEWORKS, Modules, stem_of
from graft.project.settings import load_exclusions

# The server would refuse or unescape these. No module that can be imported has one in its name.
_UNSENDABLE = re.compile(r"[\\\x00-\x1f\x7f\ud800-\udfff]|%(?=22)")
_FOLDER_OR_MODULE = re.compile(r"[\w -]+")


class Submission:
    """`files` are by the name that is sent; `targets` are the names of those that may change."""

    def __init__(self, modules: Modules) -> None:
        self.files: dict[str, SourceFile] = {}
        self.targets: set[str] = set()
        self._modules = modules
        self._names: dict[str, str] = {}  # by path
        self._roots: dict[str, str] = {}  # by base
        self._given: set[str] = set()  # the top-level modules that are not from the disk

    @property
    def context(self) -> list[str]:
        return sorted(self.files.keys() - self.targets)

    def is_from_disk(self, name: str) -> bool:
        return str(self.files[name].path) in self._names

    def add_text(self, name: str, text: str) -> None:
        self.files[name] = SourceFile.of_text(name, text)
        self.targets.add(name)
        self._given.add(name.partition("/")[0].removesuffix(".py"))

    def add_target(self, path: str) -> None:
        name = self._name(path, self._modules.root_of(path))
        self.files[name], self._names[path] = SourceFile.read(Path(path)), name
        self.targets.add(name)

    def add_imports(self) -> None:
        """What the targets import from the project. Each is likely to save a round of `needs`."""
        if self._modules.selection.files.issubset(self._names):
            return
        wanted = {
            (each.stem, name)
            for path in self._names
            for each in self._modules.imports_of(path)
            if self._modules.file_of(each.stem) not in self._names
            for name, _ in imports.bindings(each.listed or b"*")
        }
        for path in list(self._names):
            self._add_packages_above(path)
        for stem, name in sorted(wanted):
            for path in self._modules.providers(stem, None if name == "*" else name):
                self._add_context(path, self._modules.root_of(path))

    def add_dependents(self) -> None:
        targets = {path for path, name in self._names.items() if name in self.targets}
        for path in sorted(dependents(self._modules, targets)):
            self._add_context(path, self._modules.root_of(path))
            # Two folders may each have a `train.py`. A longer name serves a script as well.
            for root in folders.upwards(self._modules.root_of(path)):
                self._add_as(_sendable(name_within(path, root)), path)

    def add_needs(self, needs: Iterable[str], libraries: Libraries) -> bool:
        """Adds the modules that the server has asked for. Returns whether any is new."""
        count = len(self.files)
        wanted = [parts for parts in (need.split(".") for need in needs) if self._may_seek(parts)]
        near = list(dict.fromkeys(self._search_path()))
        missing = [parts for parts in wanted if not self._add_need(parts, near)]
        roots = libraries.roots({parts[0] for parts in missing if parts[0].isidentifier()})
        for parts in missing:
            self._add_need(parts, roots.get(parts[0], []))
        return len(self.files) > count

    def absorb(self, other: Submission) -> bool:
        """Takes in the other's files, unless a name would then stand for two."""
        for name, file in other.files.items():
            if self.files.get(name, file).path != file.path:
                return False
        self.files |= other.files
        self.targets |= other.targets
        self._names |= other._names
        self._roots |= other._roots
        return True

    def _may_seek(self, parts: list[str]) -> bool:
        """The name comes from the server, and must not lead to just any file."""
        top = parts[0]
        if top in self._given or not all(map(_FOLDER_OR_MODULE.fullmatch, parts)):
            return False
        return top not in FRAMEWORKS or any(name.startswith(f"{top}/") for name in self.targets)

    def _search_path(self) -> Iterator[str]:
        for base, root in self._roots.items():
            yield root
            yield from self._modules.search_path(base)

    def _add_need(self, parts: list[str], roots: list[str]) -> bool:
        """Adds the longest prefix that is a module. Returns whether there is one."""
        for length in range(len(parts), 0, -1):
            for root in roots:
                stem = os.path.join(root, *parts[:length])
                if self._modules.file_of(stem):
                    self._add_providers(stem, next(iter(parts[length:]), None), root, parts[0])
                    return True
        return False

    def _add_providers(self, stem: str, name: str | None, root: str, package: str) -> None:
        paths = list(self._modules.providers(stem, name))
        if name and len(paths) == 1:
            paths += self._modules.starred_providers(stem, name, set())
        for path in paths:
            is_of_package = is_within(stem_of(path), os.path.join(root, package))
            self._add_context(path, root if is_of_package else self._modules.root_of(path))

    def _name(self, path: str, root: str) -> str:
        """Files of one base share a root, or their relative imports would not meet."""
        base = self._modules.base_of(path)
        root = self._roots.setdefault(base, root if is_within(base, root) else base)
        return _sendable(name_within(path, root))

    def _add_context(self, path: str, root: str) -> None:
        if self._add_as(self._name(path, root), path):
            self._add_packages_above(path)

    def _add_packages_above(self, path: str) -> None:
        root = self._roots[self._modules.base_of(path)]
        for folder in itertools.takewhile(root.__ne__, folders.upwards(os.path.dirname(path))):
            opening = os.path.join(folder, "__init__.py")
            if opening not in self._names and opening in self._modules.providers(folder, None):
                self._add_context(opening, root)

    def _add_as(self, name: str, path: str) -> bool:
        """A file that cannot be read is like any other code that is not sent."""
        if path in self._names or name in self.files:
            return False
        try:
            self.files[name], self._names[path] = SourceFile.read(Path(path)), name
        except UnreadableFile:
            return False
        return True


def _sendable(name: str) -> str:
    return _UNSENDABLE.sub(lambda found: f"%{ord(found[0]):04X}", name)


def gather(modules: Modules, *, with_dependents: bool) -> tuple[list[Submission], list[Diagnostic]]:
    """One submission, or several where separate folders hold modules of the same name.

    Also a warning for each target that cannot be read.
    """
    by_root: dict[str, Submission] = {}
    unread = []
    for path in modules.selection.targets:
        root = modules.root_of(path)
        if root not in by_root:
            by_root[root] = Submission(modules)
        try:
            by_root[root].add_target(path)
        except UnreadableFile as error:
            unread.append(error.warning)
    submissions: list[Submission] = []
    for group in by_root.values():
        group.add_imports()
        if group.targets and not any(each.absorb(group) for each in submissions):
            submissions.append(group)
    if with_dependents:
        for submission in submissions:
            submission.add_dependents()
    return submissions, unread


def gather_one(
    paths: Sequence[Path], exclude: Sequence[str] | None = None, *, with_dependents: bool
) -> tuple[Submission, list[Diagnostic]]:
    """For a result that is only shown, so a named file is taken even if `exclude` names it."""
    settings = load_exclusions(paths, exclude)
    selection = Selection(paths, settings, excludes_named=False)
    modules = Modules(selection)
    if not paths:
        return Submission(modules), []
    submissions, unread = gather(modules, with_dependents=with_dependents)
    if len(submissions) > 1:
        raise InputError("these paths hold several modules of one name; take one folder at a time")
    if not submissions:
        raise InputError(
            f"{unread[0].place}: {unread[0].message}" if unread else "no Python files found"
        )
    return submissions[0], selection.warnings + unread
