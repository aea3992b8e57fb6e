"""How a project lays out its code, as the options `line_length` and `isort`."""

from __future__ import annotations

import configparser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from graft.errors import InputError
from graft.project import folders
from graft.project.files import SourceFile
from graft.project.settings import common_folder, parse_file

_USUAL_LENGTHS = (88, 100, 120)  # the first is the default of ruff and Black
_ISORT_TYPES = {
    "known_first_party": list,
    "known_third_party": list,
    "combine_as_imports": bool,
    "force_single_line": bool,
    "force_sort_within_sections": bool,
    "order_by_type": bool,
}


def code_style(targets: Iterable[SourceFile]) -> dict[str, Any]:
    """From the nearest settings above the files, or else from the look of the files."""
    files = [each for each in targets if each.path.is_absolute()]  # plain text has no project
    if not files:
        return {}
    length: object = None
    isort: dict[str, Any] = {}
    for folder in map(Path, folders.upwards(str(common_folder([each.path for each in files])))):
        tools = _table(_read(folder / "pyproject.toml"), "tool")
        ruff = _ruff_settings(folder, tools)
        length = length or _length_in(folder, ruff, tools)
        isort = isort or _isort_in(ruff, tools)
        if length or folders.holds(str(folder), ".git"):
            break
    if type(length) is not int or length < 1:
        length = _length_kept_by(each.text for each in files)
    return {name: value for name, value in (("line_length", length), ("isort", isort)) if value}


def _read(path: Path) -> dict[str, Any]:
    """A fault in another tool's settings is that tool's to report."""
    try:
        return _table(parse_file(path))
    except InputError:
        return {}


def _table(value: object, *keys: str) -> dict[str, Any]:
    """TOML's keys, with `_` for `-`: the tools take either."""
    if not isinstance(value, dict):
        return {}
    table = {name.replace("-", "_"): item for name, item in value.items()}
    return _table(table.get(keys[0]), *keys[1:]) if keys else table


def _ruff_settings(folder: Path, tools: dict[str, Any]) -> list[dict[str, Any]]:
    """The folder's own, and then those that they extend."""
    table = _read(folder / ".ruff.toml") or _read(folder / "ruff.toml") or _table(tools, "ruff")
    tables: list[dict[str, Any]] = []
    while table and table not in tables:
        tables.append(table)
        if isinstance(table.get("extend"), str):
            path = folder / table["extend"]
            keys = ("tool", "ruff") if path.name == "pyproject.toml" else ()
            folder, table = path.parent, _table(_read(path), *keys)
    return tables


def _length_in(folder: Path, ruff: list[dict[str, Any]], tools: dict[str, Any]) -> object:
    for table in (*ruff, _table(tools, "black")):
        if "line_length" in table:
            return table["line_length"]
    if "black" in tools:
        return _USUAL_LENGTHS[0]
    return _flake8_length(folder) or (_USUAL_LENGTHS[0] if ruff else None)


def _flake8_length(folder: Path) -> int | None:
    parser = configparser.RawConfigParser()
    try:
        parser.read([folder / name for name in ("setup.cfg", "tox.ini", ".flake8")], "utf-8")
        return int(_table(dict(parser["flake8"]))["max_line_length"])
    except (configparser.Error, KeyError, ValueError):
        return None


def _isort_in(ruff: list[dict[str, Any]], tools: dict[str, Any]) -> dict[str, Any]:
    settings = _table(tools, "isort")
    for table in reversed(ruff):
        settings |= _table(table, "isort") | _table(table, "lint", "isort")
    return {name: value for name, value in settings.items() if _fits(name, value)}


def _fits(name: str, value: object) -> bool:
    if isinstance(value, list) and not (value and all(isinstance(each, str) for each in value)):
        return False
    return type(value) is _ISORT_TYPES.get(name)


def _length_kept_by(texts: Iterable[str]) -> int | None:
    """The least usual length that all but a few lines, such as those with a link, keep to."""
    widths = [len(line) for text in texts for line in text.splitlines()]
    for length in _USUAL_LENGTHS:
        if sum(width > length for width in widths) * 200 <= len(widths):
            return length
    return None
