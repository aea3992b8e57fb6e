"""Recording how layers are built, since a layer does not keep all its arguments."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from types import FrameType
from typing import Any
from unittest import mock

from graft.live.framework import Framework
from graft.live.matching import imported, is_named
from graft.live.rules import listed
from graft.live.templates import Arguments

_ATTRIBUTE = "_graft_construction"


@dataclasses.dataclass(frozen=True)
class Construction:
    """`arguments` are by class, the layer's own first. `stack` has files and lines, innermost
    first, and `variables` are those in sight of the innermost. Both leave out the framework."""

    arguments: dict[type, Arguments]
    stack: list[tuple[str, int]]
    variables: Mapping[str, Any]

    def __deepcopy__(self, _: Any) -> Construction:
        return self

    @property
    def own_arguments(self) -> Arguments:
        return next(iter(self.arguments.values()), Arguments())

    def by_name(self) -> dict[str, Any]:
        """With those that a subclass passes to its bases."""
        records = reversed(self.arguments.values())
        return {name: value for each in records for name, value in each.by_name().items()}


def construction_of(layer: Any) -> Construction:
    """Empty for a layer that was built earlier, as when its module was imported."""
    return vars(layer).get(_ATTRIBUTE) or Construction({}, [], {})


@contextlib.contextmanager
def recording(framework: Framework, matches: Sequence[Mapping[str, Any]]) -> Iterator[None]:
    """Records the layers of those classes, defined so far, that the matches name."""
    classes = [cls for match in matches for cls in _classes_of(framework, match)]
    constructors = {cls: _recorder(framework, cls) for cls in classes}
    with contextlib.ExitStack() as stack:
        for cls, constructor in constructors.items():
            stack.enter_context(mock.patch.object(cls, "__init__", constructor))
        yield


def _classes_of(framework: Framework, match: Mapping[str, Any]) -> Iterator[type]:
    for name in listed(match.get("type")):
        is_own = name.partition(".")[0] not in framework.names
        found = _subclasses(framework.base) if is_own else imported(framework, name)
        for cls in found:
            is_layer = isinstance(cls, type) and issubclass(cls, framework.base)
            if is_layer and is_named(framework, name, cls):
                yield from [cls, *_subclasses(cls)] if match.get("subclasses") else [cls]


def _subclasses(base: type) -> list[type]:
    found: dict[type, None] = {}
    pending = [base]
    while pending:
        below: list[type] = type.__subclasses__(pending.pop())
        new = [each for each in below if each not in found]
        found.update(dict.fromkeys(new))
        pending += new
    return list(found)


def _recorder(framework: Framework, cls: Any) -> Any:
    own = vars(cls).get("__init__")
    whole = inspect.signature(cls.__init__)
    signature = whole.replace(parameters=list(whole.parameters.values())[1:])

    @functools.wraps(cls.__init__)
    def construct(self: Any, /, *positional: Any, **keywords: Any) -> None:
        record = vars(self).get(_ATTRIBUTE) or _begin(framework, self)
        vars(self)[_ATTRIBUTE] = record
        record.arguments[cls] = Arguments(positional, keywords, signature)
        if own:
            own(self, *positional, **keywords)
        else:
            super(cls, self).__init__(*positional, **keywords)

    return construct


def _begin(framework: Framework, layer: Any) -> Construction:
    frames = [
        frame
        for frame in callers()
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in (framework.name, "graft")
        and not (frame.f_code.co_name == "__init__" and frame.f_locals.get("self") is layer)
    ]
    variables = {**frames[0].f_globals, **frames[0].f_locals} if frames else {}
    return Construction(
        {}, [(each.f_code.co_filename, each.f_lineno) for each in frames], variables
    )


def callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back
