"""The Python files below a folder, less those that Git ignores."""

from __future__ import annotations

import dataclasses
import functools
import os
import stat
import subprocess
from collections.abc import Iterable, Iterator

from graft.diagnostics import Diagnostic
from graft.project.files import shown_path
from graft.project.folders import (
    LIBRARY_FOLDERS,
    checkout_top,
    holds,
    is_within,
    library_folder,
    project_top,
    upwards,
)
from graft.project.patterns import Patterns

_NEVER_SOURCE = {"__pycache__", "node_modules", *LIBRARY_FOLDERS}
_SUBMODULE = "160000 "
# Git sets these for a hook. They hold only in the folder where it started the hook.
_HOOK_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}


@dataclasses.dataclass
class Listing:
    """`closed` are the folders that could not be read, each with the reason."""

    files: list[str] = dataclasses.field(default_factory=list)
    closed: dict[str, str] = dataclasses.field(default_factory=dict)
    warnings: list[Diagnostic] = dataclasses.field(default_factory=list)


def list_sources(folder: str, deep: bool = True) -> Listing:
    """Without hidden names, virtual environments and links, which may lead out or in a circle."""
    listing = Listing()
    if library_folder(folder):
        _walk(folder, [], listing, deep)
    elif not _ask_git(folder, listing):
        _walk(folder, _ignores_above(folder), listing, deep)
    return listing


def _ask_git(folder: str, listing: Listing) -> bool:
    """Returns False outside a checkout, and where Git is missing or distrusts the owner."""
    top = checkout_top(os.path.realpath(folder))
    if top is None or (os.path.isdir(f"{top}/.git") and not holds(top, ".git/HEAD")):
        return False
    try:
        names = list(_git_names(folder))
    except (OSError, subprocess.CalledProcessError) as error:
        listing.warnings.append(_without_git(top, error))
        return False
    is_open = functools.cache(lambda inner: _leads_to_source(folder, inner))
    for name in dict.fromkeys(names):
        inner, _, last = name.rpartition("/")
        path = os.path.join(folder, name.replace("/", os.sep))
        if not last.startswith(".") and is_open(inner) and _is_plain_file(path):
            listing.files.append(path)
    return True


def _git_names(folder: str) -> Iterator[str]:
    """Tracked and untracked files, those of submodules and of other inner repositories too."""
    output = subprocess.run(
        ["git", "ls-files", "-z", "--stage", "--others", "--exclude-standard"],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES},
        capture_output=True,
        check=True,
    ).stdout
    for entry in os.fsdecode(output).split("\0"):
        # "MODE HASH STAGE\tNAME" if it is tracked, or else the bare name.
        name = entry.split("\t", 1)[-1] if entry[:6].isdigit() else entry
        if entry.startswith(_SUBMODULE) or name.endswith("/"):
            inner = os.path.join(folder, name)
            if holds(inner, ".git"):
                yield from (f"{name.rstrip('/')}/{each}" for each in _git_names(inner))
        elif name.endswith(".py"):
            yield name


def _without_git(top: str, error: OSError | subprocess.CalledProcessError) -> Diagnostic:
    said = error.strerror if isinstance(error, OSError) else os.fsdecode(error.stderr)
    reason = (said or "it failed").strip().splitlines()[0]
    return Diagnostic(
        "warning",
        "git-unavailable",
        f"Git cannot list the files of {shown_path(top)}: {reason}",
        hint="only .gitignore and .git/info/exclude were read, so even a tracked file is "
        "skipped if they match it",
    )


def _leads_to_source(folder: str, inner: str) -> bool:
    for part in filter(None, inner.split("/")):
        folder = os.path.join(folder, part)
        if _holds_no_source(folder):
            return False
    return True


def _holds_no_source(folder: str) -> bool:
    name = os.path.basename(folder)
    return name.startswith(".") or name in _NEVER_SOURCE or holds(folder, "pyvenv.cfg")


def _is_plain_file(path: str) -> bool:
    """A tracked file may have been deleted. One that is out of reach is reported when read."""
    try:
        return stat.S_ISREG(os.lstat(path).st_mode)
    except OSError as error:
        return isinstance(error, PermissionError)


def _walk(folder: str, ignores: list[Patterns], listing: Listing, deep: bool) -> None:
    try:
        with os.scandir(folder) as found:
            entries = list(found)
        if any(entry.name == ".gitignore" for entry in entries):
            ignores = Patterns.of_file(folder, ".gitignore") + ignores
    except OSError as error:
        listing.closed[folder] = error.strerror or ""
        return
    for entry in entries:
        path = entry.path
        if entry.is_dir(follow_symlinks=False):
            is_ignored = _first(each.folder_verdict(path) for each in ignores)
            if deep and not is_ignored and not _holds_no_source(path):
                _walk(path, ignores, listing, deep)
        elif _is_source(entry) and not _first(each.verdict(path) for each in ignores):
            listing.files.append(path)


def _is_source(entry: os.DirEntry[str]) -> bool:
    name = entry.name
    return name.endswith(".py") and name[0] != "." and entry.is_file(follow_symlinks=False)


def _first(verdicts: Iterable[bool | None]) -> bool:
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _ignores_above(folder: str) -> list[Patterns]:
    """Innermost first: as in Git, the first with a word on a path decides."""
    top = checkout_top(folder) or project_top(folder)
    above = [each for each in upwards(folder) if each != folder and is_within(each, top)]
    ignores = [found for each in above for found in Patterns.of_file(each, ".gitignore")]
    return ignores + Patterns.of_file(top, ".git/info/exclude")
