"""A rule as the live edit reads it. The server has checked it already."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from typing import Any

from graft.live.framework import Framework
from graft.live.instrument import OPERATORS
from graft.live.templates import Template

_ACTIONS = ("replace", "insert_before", "insert_after", "erase", "set_args", "set_input")
_MATCH_KEYS = {"type", "subclasses", "attr", "class", "function", "file", "args"}
_MATCH_KEYS |= {"inputs", "chain", "as", "not"}


def listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def parts(match: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The match, and those inside it."""
    yield match
    for key in ("inputs", "chain", "not"):
        for inner in filter(None, listed(match.get(key))):
            yield from parts(inner)


def action_of(rule: Mapping[str, Any]) -> str | None:
    """None for a rule that changes nothing."""
    return next((name for name in _ACTIONS if rule.get(name)), None)


def is_for(rule: Mapping[str, Any], framework: Framework) -> bool:
    return rule.get("framework") in (None, framework.name)


def obstacle(rule: Mapping[str, Any]) -> str | None:
    """What the rule says that only source has, and a built network lacks."""
    for part in parts(rule["match"]):
        if keys := sorted({key for key, value in part.items() if value} - _MATCH_KEYS):
            return keys[0]
        for name in listed(part.get("type")):
            if name.startswith("operator.") and name.partition(".")[2] not in OPERATORS.values():
                return str(name)
    if action_of(rule) == "set_input":
        return "set_input"
    return "$node" if "$node." in str(rule.get(action_of(rule) or "")) else None


class Rule:
    def __init__(self, fields: Mapping[str, Any], framework: Framework) -> None:
        self._fields, self._framework = fields, framework
        self.match: Mapping[str, Any] = fields["match"]
        self.action = action_of(fields) or ""
        given = fields[self.action] if isinstance(fields[self.action], Mapping) else {}
        settings, given = (given, {}) if self.action == "set_args" else ({}, given)
        self.layer = Template(given["layer"]) if given.get("layer") else None
        self.call = Template(given["call"]) if given.get("call") else None
        self.index = given.get("index") or 0
        self.settings = {n: Template(v) for n, v in settings.items() if v is not None}
        self.removed = frozenset(settings.keys() - self.settings.keys())
        self.weights = {n: Template(v) for n, v in (fields.get("weights") or {}).items()}
        self.links: list[Mapping[str, Any]] = listed(self.match.get("chain"))
        self.picks_calls = any(
            part.get("function") or part.get("inputs") for part in parts(self.match)
        )
        self.inserts = self.action.startswith("insert")

    @functools.cached_property
    def names(self) -> dict[str, Any]:
        """What its templates can name in any file. Read it late: a rule that matches nothing may
        import what is not installed."""
        names = dict(self._framework.names)
        for statement in listed(self._fields.get("imports")):
            if not statement.lstrip().startswith("from ."):
                exec(statement.strip(), names)
        return names

    def names_in(self, around: Mapping[str, Any]) -> dict[str, Any]:
        """With the variables around a site."""
        names = {**around, **self.names}
        for statement in listed(self._fields.get("imports")):
            if statement.lstrip().startswith("from ."):
                exec(statement.strip(), names)
        return names
