"""What a folder is: the top of a checkout or a project, a package, or a place for libraries."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator

LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")


def upwards(path: str) -> Iterator[str]:
    """The absolute path itself, and then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def name_within(path: str, folder: str) -> str:
    """The path from a folder above it, with `/` on every system."""
    return path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")


def holds(folder: str, name: str) -> bool:
    return os.path.exists(os.path.join(folder, name))


def checkout_top(path: str) -> str | None:
    return next((folder for folder in upwards(path) if holds(folder, ".git")), None)


def is_project_top(folder: str) -> bool:
    return any(holds(folder, mark) for mark in _PROJECT_MARKS)


def project_top(start: str) -> str:
    """The nearest folder that looks like the top of a project, else the current or given one."""
    unmarked = os.getcwd() if is_within(start, os.getcwd()) else start
    return next(filter(is_project_top, upwards(start)), unmarked)


def is_package(folder: str) -> bool:
    return os.path.basename(folder).isidentifier() and holds(folder, "__init__.py")


def package_base(folder: str) -> str:
    """The folder above the outermost package around this one, or itself if it is in none."""
    top, base = project_top(folder), folder
    for each in upwards(folder):
        if is_package(each):
            base = os.path.dirname(each)
        elif is_within(top, each):
            break
    return base


def library_folder(folder: str) -> str | None:
    """Where pip installed the package that this folder is in, if it did."""
    for each in upwards(folder):
        if os.path.basename(each) in LIBRARY_FOLDERS:
            return each
    base = package_base(folder)
    if base == folder or checkout_top(base) or is_project_top(base):
        return None
    return base if any(name.endswith(".dist-info") for name in os.listdir(base)) else None


def is_common_ground(folder: str) -> bool:
    """Such as `/` or the home folder, whose subfolders have nothing to do with each other."""
    return is_within(os.path.expanduser("~"), folder) or folder == tempfile.gettempdir()
