"""Edits at the calls and operators of instrumented source."""

from __future__ import annotations

import ast
import collections
import dataclasses
import functools
import operator
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import CodeType, FrameType
from typing import Any

from graft.live.actions import Edit
from graft.live.framework import Framework
from graft.live.instrument import HOOK, Instrumenter, Site
from graft.live.matching import Subject, captures, has_type
from graft.live.places import file_of
from graft.live.rules import Rule, listed, parts
from graft.live.templates import Arguments


class Calls:
    """The sites of instrumented source. They run as they are written while `editor` is None."""

    def __init__(self, rules: Sequence[Mapping[str, Any]]) -> None:
        self.editor: CallEditor | None = None
        self._sites: list[Site] = []
        self._operators = {
            name.partition(".")[2]
            for rule in rules
            for part in parts(rule["match"])
            for name in listed(part.get("type"))
            if name.startswith("operator.")
        }

    @property
    def globals(self) -> dict[str, Any]:
        """What instrumented code needs among its globals."""
        return {HOOK: self._at}

    def compile(
        self, tree: Any, file: str, first_rule: int = 0, left_lines: Collection[int] = ()
    ) -> CodeType:
        start = Site(file, 0, None, None, first_rule=first_rule)
        tree = Instrumenter(self._sites, start, self._operators, left_lines).visit(tree)
        mode = "eval" if isinstance(tree, ast.Expression) else "exec"
        return compile(ast.fix_missing_locations(tree), file, mode, dont_inherit=True)

    def _at(self, number: int, callee: Any) -> Any:
        site = self._sites[number]
        callee = getattr(operator, site.operator) if site.operator else callee
        return self.editor.edited(number, site, callee, sys._getframe(1)) if self.editor else callee


@dataclasses.dataclass
class _Call:
    number: int
    site: Site
    callee: Any
    frame: FrameType


class CallEditor:
    """`seen` gives a layer as a match sees it, and `adopt` takes each layer that a rule builds.

    Rules go by their index. One acts on the calls of its `open_layers`: those that were there
    before it, and that it has not edited as a whole. While it is in `counts`, it only counts
    the calls that are made where it looks.
    """

    def __init__(
        self,
        framework: Framework,
        rules: Sequence[Rule],
        seen: Callable[[Any], list[Subject]],
        adopt: Callable[[Any, Rule], Any],
        file_names: Mapping[str, str],
    ) -> None:
        self._file_names = file_names
        self._framework, self._rules, self._seen, self._adopt = framework, rules, seen, adopt
        self.is_building = False
        self.open_layers: dict[int, set[int]] = {}
        self.counts: dict[int, collections.Counter[int]] = {}
        self.names: Mapping[str, Any] = {}
        self.edited_sites: set[tuple[int, int]] = set()
        self._running: list[tuple[int, Any]] = []
        self._layers: dict[tuple[int, ...], Any] = {}
        self._makers: dict[int, tuple[Any, Any, FrameType, Subject]] = {}
        self._inner = [part for rule in rules for part in list(parts(rule.match))[1:]]

    def forget_values(self) -> None:
        self._makers.clear()

    def edited(self, number: int, site: Site, callee: Any, frame: FrameType) -> Any:
        """What to call in place of `callee`."""
        if isinstance(callee, type) and issubclass(callee, self._framework.base):
            return callee
        call = _Call(number, site, callee, frame)
        subject = self._subjects(call, Arguments())[0]
        for index, counts in self.counts.items():
            match = self._rules[index].match
            place = {key: match.get(key) for key in ("function", "class", "file")}
            counts[id(callee)] += captures(self._framework, place, subject) is not None
        indexes = [
            index
            for index, rule in enumerate(self._rules)
            if index >= site.first_rule
            and index not in self.counts
            and self._may_match(index, rule, call, subject)
        ]
        is_input = any(p.get("type") and has_type(self._framework, p, subject) for p in self._inner)
        if not indexes and not is_input:
            return callee
        return lambda *positional, **keywords: self._begin(call, indexes, positional, keywords)

    def held(self, index: int, function: Any, owner: Any) -> Any:
        """What a layer inside `owner` is to hold in place of the function."""
        site = Site(file_of(type(owner)), 0, type(owner).__name__, None)
        call = _Call(-id(owner), site, function, sys._getframe())
        return lambda *positional, **keywords: self._begin(call, [index], positional, keywords)

    def _may_match(self, index: int, rule: Rule, call: _Call, subject: Subject) -> bool:
        last = rule.links[-1] if rule.links else rule.match
        if any(at == index and callee is call.callee for at, callee in self._running):
            return False
        if isinstance(call.callee, self._framework.base):
            is_ours = rule.picks_calls or rule.links
            if not is_ours or id(call.callee) not in self.open_layers.get(index, ()):
                return False
        elif not last.get("type"):
            return False
        elif self.is_building and not rule.match.get("function"):
            # Operators and methods are not sought in the arithmetic that sizes the layers.
            subject = dataclasses.replace(subject, method=None)
            if call.site.operator or getattr(call.callee, "__module__", None) == "builtins":
                return False
        return has_type(self._framework, last, subject)

    def _subjects(self, call: _Call, arguments: Arguments) -> list[Subject]:
        site, callee = call.site, call.callee
        if isinstance(callee, self._framework.base):
            found = self._seen(callee)
        else:
            is_method = isinstance(getattr(callee, "__self__", None), self._framework.tensor)
            kinds = [] if is_method else [getattr(callee, "__func__", callee)]
            found = [Subject(callee, kinds, arguments.by_name(), method=site.method)]
        file = self._file_names.get(site.file, site.file)
        place: dict[str, Any] = {"function": site.function, "files": [file], "call": arguments}
        place |= {"classes": [site.class_name], "input": functools.partial(self._maker, call.frame)}
        return [dataclasses.replace(each, **place) for each in found]

    def _maker(self, frame: FrameType, value: Any) -> Subject | None:
        """Nothing, if another function made the value or it has been overwritten since."""
        _, version, made_in, maker = self._makers.get(id(value), (None,) * 4)
        return maker if made_in is frame and version == _version(value) else None

    def _begin(self, call: _Call, indexes: list[int], positional: Any, keywords: Any) -> Any:
        plain, framework = call.callee, self._framework
        if isinstance(receiver := getattr(plain, "__self__", None), framework.tensor):
            plain, positional = (
                getattr(type(receiver), call.site.method or ""),
                (receiver, *positional),
            )
        entry = getattr(plain, framework.entry) if isinstance(plain, framework.base) else plain
        arguments = Arguments(positional, keywords, framework.signature(entry))
        result = self._apply(call, indexes, plain, arguments)
        if self._inner:
            subject = self._subjects(call, arguments)[0]
            self._makers[id(result)] = result, _version(result), call.frame, subject
        return result

    def _apply(self, call: _Call, indexes: list[int], plain: Any, arguments: Arguments) -> Any:
        """The first rule is outermost: the later ones see the call that it leaves."""
        if not indexes:
            return arguments.pass_to(plain)
        index, rule = indexes[0], self._rules[indexes[0]]

        def rest(*positional: Any, **keywords: Any) -> Any:
            given = Arguments(positional, keywords, arguments.signature)
            return self._apply(call, indexes[1:], plain, given)

        found = (self._match(rule, each) for each in self._subjects(call, arguments))
        subject, named = next(filter(None, found), (None, {}))
        if subject is None:
            return arguments.pass_to(rest)
        around = {**call.frame.f_globals, **call.frame.f_locals, **self.names}
        edit = Edit(self._framework, rule, subject, named, rule.names_in(around))
        self.edited_sites.add((index, call.number))
        new = self._new_layer(edit, (index, call.number, id(around.get("self")), id(subject.value)))
        # The `F.relu` inside `my_relu` is not for the rule that writes `my_relu($0)`.
        self._running.append((index, call.callee))
        try:
            return edit.call(rest if indexes[1:] or rule.links else plain, subject.call, new)
        finally:
            self._running.pop()

    def _match(self, rule: Rule, subject: Subject) -> tuple[Subject, dict[str, Any]] | None:
        """For a chain, the subject is its first link."""
        framework = self._framework
        outer = {key: value for key, value in rule.match.items() if key != "chain"}
        named = captures(framework, outer, subject)
        link: Subject | None = subject
        links = []
        for match in reversed(rule.links):
            more = captures(framework, match, link) if link else None
            if named is None or more is None or link is None:
                return None
            named, subject = named | more, link
            links.append(link.value)
            link = link.input(next(iter(link.call.in_order()), None))
        is_of_layers = links and all(isinstance(each, framework.base) for each in links)
        return None if named is None or is_of_layers else (subject, named)

    def _new_layer(self, edit: Edit, key: tuple[int, ...]) -> Any:
        if not isinstance(edit.subject.value, self._framework.base):
            key = key[:-1]
        if key not in self._layers:
            new = edit.new_layer()
            self._layers[key] = new if new is None else self._adopt(new, edit.rule)
        return self._layers[key]


def _version(value: Any) -> Any:
    return getattr(value, "_version", None)
