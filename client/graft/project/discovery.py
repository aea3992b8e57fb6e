"""Which files the paths on a command line stand for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from graft.errors import InputError
from graft.project.files import shown_path
from graft.project.settings import Settings

_Patterns = tuple[Path, GitIgnoreSpec]
_NEVER_SOURCE = {"__pycache__", "node_modules", "site-packages"}


def find_sources(paths: Iterable[Path], settings: Settings) -> list[Path]:
    """A named file is taken even if Git ignores it, but `exclude` holds for all."""
    patterns = [re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in settings.exclude]
    excluded = [(settings.folder, _compile(patterns, "`exclude`"))]
    found: dict[Path, Path] = {}
    for given in paths:
        path = Path(os.path.abspath(given))
        if not path.exists():
            raise InputError(f"{given} does not exist")
        for file in _walk(path, _ignores_above(path)) if path.is_dir() else [path]:
            if not _matches(file, excluded):
                found.setdefault(file.resolve(), file)
    return sorted(found.values())


def project_root(start: Path) -> Path:
    """The nearest folder that looks like the top of a project, else the current or given one."""
    for folder in (start, *start.parents):
        if any((folder / mark).exists() for mark in (".git", "pyproject.toml", "setup.py")):
            return folder
    return Path.cwd() if start.is_relative_to(Path.cwd()) else start


def _walk(folder: Path, ignores: list[_Patterns]) -> Iterator[Path]:
    ignores = ignores + _read_ignores(folder, ".gitignore")
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {shown_path(folder)}: {error.strerror}") from None
    for path in entries:
        # A link may lead out of the project, or in a circle.
        if path.name.startswith(".") or path.is_symlink():
            continue
        if path.is_dir():
            if not _holds_no_source(path) and not _matches(path, ignores, "/"):
                yield from _walk(path, ignores)
        elif path.suffix == ".py" and path.is_file() and not _matches(path, ignores):
            yield path


def _holds_no_source(folder: Path) -> bool:
    return folder.name in _NEVER_SOURCE or (folder / "pyvenv.cfg").exists()


def _ignores_above(folder: Path) -> list[_Patterns]:
    """What the repository around `folder` ignores, outermost first."""
    ignores: list[_Patterns] = []
    for parent in (folder, *folder.parents):
        if parent != folder:
            ignores = _read_ignores(parent, ".gitignore") + ignores
        if (parent / ".git").exists():
            return _read_ignores(parent, ".git/info/exclude") + ignores
    root = project_root(folder)
    return [(base, patterns) for base, patterns in ignores if base.is_relative_to(root)]


def _read_ignores(folder: Path, name: str) -> list[_Patterns]:
    path = folder / name
    if not path.is_file():
        return []
    lines = path.read_text("utf-8-sig", "surrogateescape").splitlines()
    return [(folder, _compile(lines, shown_path(path)))]


def _compile(lines: list[str], origin: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise InputError(f"{origin}: {error}") from None


def _matches(path: Path, ignores: list[_Patterns], ending: str = "") -> bool:
    """As in Git, the innermost file with a word on the path decides."""
    for base, patterns in reversed(ignores):
        if path.is_relative_to(base):
            verdict = patterns.check_file(path.relative_to(base).as_posix() + ending).include
            if verdict is not None:
                return verdict
    return False
