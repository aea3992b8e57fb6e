"""Which files the paths of a run stand for, and which others may go with them."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from pathlib import Path

from graft.diagnostics import Diagnostic
from graft.errors import InputError
from graft.project import folders
from graft.project.files import shown_path
from graft.project.folders import is_within, name_within
from graft.project.listing import Listing, list_sources
from graft.project.patterns import Patterns
from graft.project.settings import Settings


class Selection:
    """`targets` may change. `files` are all of the projects around them that may be sent.

    A named file is taken even if Git ignores it. Paths are absolute, and are text because
    pathlib would take much of the time of a large run.
    """

    def __init__(
        self, paths: Iterable[Path], settings: Settings, *, excludes_named: bool = True
    ) -> None:
        self.warnings: list[Diagnostic] = []
        self._listings: dict[tuple[str, bool], Listing] = {}
        self._excluded = (
            Patterns.of_option(str(settings.folder), settings.exclude) if settings.exclude else None
        )
        self._starts: set[str] = set()
        found: dict[str, str] = {}
        for path in paths:
            found = self._expand(path, excludes_named) | found
        self.targets = sorted(found.values())

    @functools.cached_property
    def files(self) -> set[str]:
        listed = (self._list(scope, deep).files for scope, deep in self._scopes)
        return {path for each in listed for path in each if not self._is_excluded(path)}.union(
            self.targets
        )

    def withholds(self, path: str) -> bool:
        """Whether a file must stay on this machine, however an import has led to it."""
        real = os.path.realpath(path)
        if not self._is_private(path, real=False) and not self._is_private(real, real=True):
            return False
        return path not in self.files and real not in self._real_files

    @functools.cached_property
    def _real_files(self) -> set[str]:
        real_folder = functools.cache(os.path.realpath)
        return {
            os.path.join(real_folder(head), name) for head, name in map(os.path.split, self.files)
        }

    def _is_private(self, path: str, real: bool) -> bool:
        """Whether it is a project's own. A project may hold a virtual environment."""
        for scope, deep in self._scopes:
            scope = os.path.realpath(scope) if real else scope
            is_inside = is_within(path, scope) if deep else os.path.dirname(path) == scope
            if is_inside and not _is_installed(name_within(path, scope)):
                return True
        return self._is_excluded(path) and not _is_installed(path.replace(os.sep, "/"))

    @functools.cached_property
    def _scopes(self) -> set[tuple[str, bool]]:
        return {scope for start in self._starts or [os.getcwd()] for scope in _scopes_around(start)}

    def _expand(self, given: Path, excludes_named: bool) -> dict[str, str]:
        """The files by their real paths, so that none is taken twice."""
        path = os.path.abspath(given)
        if not os.path.exists(path):
            raise InputError(f"{given} does not exist")
        real = os.path.realpath(path)
        if not os.path.isdir(path):
            if excludes_named and self._is_excluded(path):
                return {}
            # Other files import a linked file by its own name.
            if os.path.islink(path) and is_within(real, folders.project_top(os.path.dirname(path))):
                return self._expand(Path(real), excludes_named)
            self._starts.add(os.path.dirname(path))
            return {real: path}
        self._starts.add(path)
        listing = self._list(path, True)
        for folder, reason in listing.closed.items():
            raise InputError(f"cannot read {shown_path(folder)}: {reason}")
        files = (file for file in listing.files if not self._is_excluded(file))
        return {real + file[len(path) :]: file for file in files}

    def _list(self, folder: str, deep: bool) -> Listing:
        if (folder, deep) not in self._listings:
            listing = self._listings[folder, deep] = list_sources(folder, deep)
            self.warnings += [each for each in listing.warnings if each not in self.warnings]
        return self._listings[folder, deep]

    def _is_excluded(self, path: str) -> bool:
        return self._excluded is not None and bool(self._excluded.verdict(path))


def _is_installed(name: str) -> bool:
    return any(part in folders.LIBRARY_FOLDERS for part in name.split("/"))


def _scopes_around(start: str) -> list[tuple[str, bool]]:
    """The folders whose files may import those of `start`, and whether their subfolders count."""
    if library := folders.library_folder(start):
        return [] if start == library else [(_child_towards(start, library), True)]
    if checkout := folders.checkout_top(start):
        return [(checkout, True)]
    base = folders.package_base(start)
    for top in sorted((folders.project_top(start), base), key=len):
        if not folders.is_common_ground(top):
            return [(top, True)]
    return [(base, False)] + ([] if start == base else [(_child_towards(start, base), True)])


def _child_towards(path: str, folder: str) -> str:
    return os.path.join(folder, name_within(path, folder).partition("/")[0])
