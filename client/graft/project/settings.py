"""Rules and options, from a rule file or from `[tool.graft]` in pyproject.toml."""

from __future__ import annotations

import dataclasses
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graft.diagnostics import Diagnostic, with_source_lines
from graft.errors import InputError
from graft.project.folders import LIBRARY_FOLDERS

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# A copy of a pack is a rule file. These keys of it are not for the server.
PACK_KEYS = ("summary", "keeps_meaning")


@dataclasses.dataclass
class Settings:
    """`options` go to the server, which checks them. `exclude` is relative to `folder`.

    `origin` is the file that has the rules.
    """

    options: dict[str, Any] = dataclasses.field(default_factory=dict)
    exclude: list[str] = dataclasses.field(default_factory=list)
    folder: Path = dataclasses.field(default_factory=Path.cwd)
    origin: Path | None = None


def load_settings(start: Path, rule_file: Path | None = None) -> Settings:
    """The nearest `[tool.graft]` at or above `start`, with `rule_file` laid over it."""
    table, folder = _nearest_table(start)
    pyproject = folder / "pyproject.toml" if table else None
    if rule_file is None and isinstance(table.get("rules"), str):
        rule_file = folder / table.pop("rules")
    if rule_file is not None:
        table.update(read_rule_file(rule_file))
    exclude = _checked_patterns(table.pop("exclude", []))
    return Settings(table, exclude, folder, rule_file or pyproject)


def load_exclusions(paths: Sequence[Path], exclude: object = None) -> Settings:
    """For a run that brings its own rules: `exclude`, or else that of the project at the paths."""
    table, folder = _nearest_table(common_folder(paths or [Path()]))
    if isinstance(table.get("rules"), str) and (folder / table["rules"]).is_file():
        table.update(read_rule_file(folder / table["rules"]))
    patterns = table.get("exclude", []) if exclude is None else exclude
    return Settings({}, _checked_patterns(patterns), folder)


def common_folder(paths: Sequence[Path]) -> Path:
    """What is installed belongs to no project, so it counts only if it is all there is."""
    places = [Path(os.path.abspath(path)) for path in paths]
    own = [place for place in places if set(LIBRARY_FOLDERS).isdisjoint(place.parts)]
    return Path(os.path.commonpath(own or places))


def _checked_patterns(exclude: object) -> list[str]:
    if not isinstance(exclude, list) or not all(isinstance(each, str) for each in exclude):
        raise InputError('`exclude` must be a list of patterns, such as ["third_party/"]')
    return exclude


def read_rule_file(path: Path) -> dict[str, Any]:
    """The options in a file that holds a list of rules, one rule, or a table of options."""
    options = _options_in(path)
    if isinstance(options.get("rules"), str):
        options.update(_options_in(path.parent / options.pop("rules")))
    return options


def _options_in(path: Path) -> dict[str, Any]:
    content = parse_file(path)
    if isinstance(content, list):
        return {"rules": content}
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a list of rules, or an object with `rules`")
    if "match" in content or "use" in content:
        return {"rules": [content]}
    return _tool_table(content, path) if "tool" in content else content


def _nearest_table(start: Path) -> tuple[dict[str, Any], Path]:
    for folder in (start, *start.parents):
        path = folder / "pyproject.toml"
        if path.is_file() and (table := _tool_table(parse_file(path), path)):
            return table, folder
        if (folder / ".git").exists():
            break
    return {}, Path.cwd()


def _tool_table(content: dict[str, Any], path: Path) -> dict[str, Any]:
    tools = content.get("tool", {})
    table = tools.get("graft", {}) if isinstance(tools, dict) else None
    if not isinstance(table, dict):
        raise InputError(f"{path}: `tool.graft` must be a table")
    return table


def parse_file(path: Path) -> Any:
    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".toml":
            return _restore_nulls(tomllib.loads(content.decode("utf-8-sig")))
        return json.loads(content, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InputError.not_utf8(str(path), error) from None
    except json.JSONDecodeError as error:
        raise _json_fault(path, error) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _json_fault(path: Path, error: json.JSONDecodeError) -> InputError:
    message, file = f"not valid JSON: {error.msg}", str(path)
    hint = "JSON has only double quotes, no comments and no comma before a closing bracket"
    if path.suffix.lower() != ".json":
        hint = "the name of a TOML file must end in .toml"
    place = error.lineno, error.colno, error.lineno, error.colno + 1
    fault = Diagnostic("error", "bad-rule-file", message, file, *place, hint)
    return InputError(message, with_source_lines([fault], {file: error.doc}))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} stands twice in one object")
        table[key] = value
    return table


def _restore_nulls(value: Any, key: str = "") -> Any:
    """TOML has no null. Where a rule takes one, an empty table stands for it."""

    def restore(item: Any, item_key: str = "") -> Any:
        takes_null = key in ("set_args", "inputs", "args")
        return None if takes_null and item == {} else _restore_nulls(item, item_key)

    if isinstance(value, dict):
        return {name: restore(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [restore(item) for item in value]
    return value
