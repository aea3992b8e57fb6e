"""Whether a match holds for a live layer or a call."""

from __future__ import annotations

import dataclasses
import fnmatch
import functools
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from graft.live.framework import NAMES, Framework
from graft.live.rules import listed
from graft.live.templates import Arguments, Capture


@dataclasses.dataclass
class Subject:
    """A layer or a callee, with the names that a match can test.

    `kinds` are a layer's classes, or else the function. `input` gives what made a call's input.
    """

    value: Any
    kinds: Sequence[Any]
    arguments: Mapping[str, Any]
    attributes: Sequence[str] = ()
    classes: Sequence[str] = ()
    files: Sequence[str] = ()
    function: str | None = None
    method: str | None = None
    call: Arguments = Arguments()
    input: Callable[[Any], Subject | None] = lambda _: None  # noqa: E731

    @property
    def capture(self) -> Capture:
        return Capture(self.value, self.arguments)


def is_named(framework: Framework, name: str, thing: Any) -> bool:
    """Whether a `type` means that class or function."""
    first = name.partition(".")[0]
    if any(thing is each for each in imported(framework, name)):
        return True
    if first in framework.names or first in NAMES:
        return False
    full = f"{getattr(thing, '__module__', '')}.{getattr(thing, '__qualname__', '')}"
    return fnmatch.fnmatchcase(f".{full}", f"*.{name}")


def imported(framework: Framework, name: str) -> list[Any]:
    first, *rest = name.split(".")
    found = [framework.names.get(first) or sys.modules.get(first)] if rest else []
    for part in rest:
        found = [
            getattr(owner, each, None)
            for owner in found
            for each in (_globbed(owner, part) if set(part) & set("*?[") else [part])
        ]
    return [each for each in found if each is not None]


@functools.cache
def _globbed(owner: Any, glob: str) -> list[str]:
    return [each for each in dir(owner) if fnmatch.fnmatchcase(each, glob)]


def has_type(framework: Framework, match: Mapping[str, Any], subject: Subject) -> bool:
    kinds = subject.kinds
    if match.get("subclasses"):
        kinds = [base for each in kinds for base in getattr(each, "__mro__", [each])]
    return not match.get("type") or any(
        _any_glob(name[1:], [subject.method])
        if name.startswith(".")
        else any(is_named(framework, name, each) for each in kinds)
        for name in listed(match["type"])
    )


def captures(
    framework: Framework, match: Mapping[str, Any], subject: Subject
) -> dict[str, Any] | None:
    """What the match's `as` names stand for, or None if it does not hold."""
    names: dict[str, Sequence[str | None]] = {
        "attr": subject.attributes,
        "class": subject.classes,
        "file": subject.files,
        "function": [subject.function],
    }
    if not (
        has_type(framework, match, subject)
        and all(_any_glob(match[key], names[key]) for key in names if match.get(key))
        and all(_has_argument(subject, *each) for each in (match.get("args") or {}).items())
        and all(captures(framework, each, subject) is None for each in listed(match.get("not")))
    ):
        return None
    found: dict[str, Any] = {match["as"]: subject.capture} if match.get("as") else {}
    values = subject.call.in_order()
    for index, inner in enumerate(match.get("inputs") or []):
        more = _input_captures(framework, inner, subject, values[index : index + 1])
        if more is None:
            return None
        found |= more
    return found


def _input_captures(
    framework: Framework, match: Mapping[str, Any] | None, user: Subject, values: list[Any]
) -> dict[str, Any] | None:
    if not match or not values:
        return None if match else {}
    maker = user.input(values[0])
    if match.keys() == {"as"}:
        found: dict[str, Any] | None = {}
    else:
        found = captures(framework, match, maker) if maker else None
    if found is not None and match.get("as"):
        is_layer = maker and isinstance(maker.value, framework.base)
        found[match["as"]] = maker.capture if maker and is_layer else values[0]
    return found


def _any_glob(globs: Any, names: Iterable[str | None]) -> bool:
    return any(fnmatch.fnmatchcase(name, glob) for name in names if name for glob in listed(globs))


def _has_argument(subject: Subject, name: str, wanted: Any) -> bool:
    value = subject.arguments.get(name, getattr(subject.value, name, ...))
    if isinstance(wanted, list) and isinstance(value, (list, tuple)):
        return list(value) == wanted
    return isinstance(value, (bool, int, float, str, type(None))) and value == wanted
