"""From a rewrite's options to what its result must equal."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from graft.errors import InputError
from graft.live.rules import action_of, listed, obstacle
from graft.trial.job import Expectation

MEANINGS = ("no", "eval", "always")


def expectation_of(options: Mapping[str, Any], fetch: Callable[[str], Any]) -> Expectation:
    """The option `keeps_meaning` is about the user's own rules. `fetch` gets a server's route."""
    keeps_meaning = options.get("keeps_meaning")
    if keeps_meaning not in (None, *MEANINGS):
        raise InputError(f'`keeps_meaning` is "always", "eval" or "no", not {keeps_meaning!r}')
    rules, bans, meanings, obstacles, is_exact = [], [], ["always"], [], True
    for index, entry in enumerate(options.get("rules") or []):
        name = entry.get("use")
        pack = fetch(f"/packs/{name}") if name else {"rules": [entry]}
        meaning = str(pack.get("keeps_meaning", keeps_meaning or "no"))
        for rule in (_within(options.get("class"), each) for each in pack["rules"]):
            if rule.get("forbid") and not obstacle(rule):
                bans.append(rule)
            if not action_of(rule):
                continue
            bans.clear()  # this rule may bring in what they ban
            meanings.append(meaning)
            if not (key := obstacle(rule)):
                rules.append(rule)
            elif meaning == "no":
                obstacles.append(f"{name or f'rules[{index}]'} has `{key}`, which only source has")
            else:
                is_exact = False
    least = min(meanings, key=MEANINGS.index)
    is_opt = options.get("style") == "opt"
    return Expectation(rules, bans, least, next(iter(obstacles), None), is_exact, is_opt)


def _within(classes: Any, rule: Mapping[str, Any]) -> Mapping[str, Any]:
    """The option `class` as a part of the match, which may have a `class` of its own."""
    if not classes:
        return rule
    match = rule["match"]
    outside = {"not": {"class": [classes] if isinstance(classes, str) else list(classes)}}
    return {**rule, "match": {**match, "not": [*listed(match.get("not")), outside]}}
