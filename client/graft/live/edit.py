"""Applying rules to a built network."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from unittest import mock

from graft.live import chains
from graft.live.actions import Edit, fill
from graft.live.calls import CallEditor, Calls
from graft.live.construction import recording
from graft.live.framework import Framework
from graft.live.matching import Subject, captures, has_type
from graft.live.places import Held, held_layers
from graft.live.rules import Rule, action_of, is_for, parts
from graft.live.templates import Arguments

Run = Callable[[Any], "list[Any]"]
Wrapper = Callable[[Callable[..., Any], Arguments], Any]


@dataclasses.dataclass(frozen=True)
class Match:
    """The layers that a rule edits together: one, or the links of a chain.

    `shares_last` says that the last link also runs outside this chain.
    """

    index: int
    rule: Rule
    links: list[Held]
    subject: Subject
    captures: Mapping[str, Any]
    shares_last: bool = False


class LiveEdit(contextlib.ExitStack):
    """A context in which a network can be built and edited. Leaving it undoes the edits.

        with LiveEdit(framework, rules) as live:
            network = live.build(Net)
            live.apply(network, run)

    Rules on functions and on single calls reach only the source that `calls` has compiled.
    `file_names` gives the name that a rule's `file` sees, by path.

    Afterwards, `matches` are the layers that were edited, and `additions` are the new layers that
    have no place in the network: the source is free to name those. `computed` are the tensors
    that come from a rule's `weights`, which an addition does not get: see `drops_weights`.
    """

    def __init__(
        self,
        framework: Framework,
        rules: Sequence[Mapping[str, Any]],
        calls: Calls | None = None,
        file_names: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.matches: list[Match] = []
        self.additions: list[Any] = []
        self.computed: list[Any] = []
        self.drops_weights = False
        self.movable: set[str] = set()
        self._framework, self._file_names = framework, {} if file_names is None else file_names
        self._rules = [Rule(r, framework) for r in rules if action_of(r) and is_for(r, framework)]
        self._calls = calls or Calls(rules)
        self._editor = CallEditor(framework, self._rules, self._seen, self._adopt, self._file_names)
        self._editor.names = self._calls.globals
        self._network: Any = None
        self._held: dict[int, Held] = {}
        self._wrappers: dict[int, list[Wrapper]] = collections.defaultdict(list)
        self._inside: collections.Counter[int] = collections.Counter()
        self._watcher: chains.Watcher | None = None
        for index, rule in enumerate(self._rules):
            if rule.call:
                rule.call.code = self._calls.compile(rule.call.tree(), "<template>", index + 1)

    def __enter__(self) -> LiveEdit:
        framework, plain = self._framework, self._framework.base.__call__

        def call(layer: Any, /, *positional: Any, **keywords: Any) -> Any:
            return self._call(layer, functools.partial(plain, layer), positional, keywords)

        self.enter_context(mock.patch.object(framework.base, "__call__", call))
        self.enter_context(mock.patch.object(self._calls, "editor", self._editor))
        matches = [part for rule in self._rules for part in parts(rule.match)]
        self.enter_context(recording(framework, matches))
        return self

    @property
    def count(self) -> int:
        """How many layers and calls have been edited."""
        return len(self.matches) + len(self._editor.edited_sites)

    def build(self, make: Callable[[], Any]) -> Any:
        with mock.patch.object(self._editor, "is_building", True):
            return make()

    def apply(
        self, network: Any, run: Run | None = None, spares: Callable[[Match], bool] | None = None
    ) -> None:
        """`run` gives the network's outputs. Only chains and rules on single calls need it."""
        self._network = network
        for index, rule in enumerate(self._rules):
            self._held = held_layers(self._framework, network)
            self._editor.open_layers[index] = set(self._held)
            for match in list(self._find(index, rule, run)):
                self._editor.open_layers[index] -= {id(each.layer) for each in match.links}
                if not (spares and spares(match)):
                    self._edit(match)
                    self.matches.append(match)
            self._edit_held_functions(index, rule)
        self._held = held_layers(self._framework, network)

    def _call(self, layer: Any, callee: Callable[..., Any], positional: Any, keywords: Any) -> Any:
        if layer is self._network:
            self._editor.forget_values()
            for each in self.additions:
                self._framework.set_training(each, layer.training)
        wrappers = self._wrappers.get(id(layer), [])
        depth = self._inside[id(layer)]
        watcher = None if depth else self._watcher
        if depth >= len(wrappers) and not watcher:
            return callee(*positional, **keywords)
        signature = self._framework.signature(getattr(layer, self._framework.entry))
        arguments = Arguments(positional, keywords, signature)
        if depth < len(wrappers):
            callee = functools.partial(self._wrapped, layer, wrappers[depth], signature)
        return watcher(layer, callee, arguments) if watcher else arguments.pass_to(callee)

    def _wrapped(
        self, layer: Any, wrapper: Wrapper, signature: Any, /, *args: Any, **kw: Any
    ) -> Any:
        """A call of the layer from inside its wrapper goes to the next one."""
        self._inside[id(layer)] += 1
        try:
            return wrapper(layer, Arguments(args, kw, signature))
        finally:
            self._inside[id(layer)] -= 1

    def _watch(self, run: Run | None, watcher: chains.Watcher) -> list[Any]:
        assert run, "this rule needs a run of the network"
        with mock.patch.object(self, "_watcher", watcher):
            return run(self._network)

    def _seen(self, layer: Any) -> list[Subject]:
        held = self._held.get(id(layer))
        if not held:
            return [Subject(layer, [type(layer)], {})]
        return held.subjects(self._framework, self._file_names)

    def _adopt(self, new: Any, rule: Rule) -> Any:
        self.drops_weights |= bool(rule.weights)
        if isinstance(new, self._framework.base):
            old = {id(each) for each in self._framework.state(self._network).values()}
            for key, tensor in self._framework.state(new).items():
                if id(tensor) not in old:
                    fill(self._framework, key, tensor)
            self._framework.set_training(new, self._network.training)
            self.additions.append(new)
        return new

    def _matching(self, match: Mapping[str, Any], layer: Any) -> tuple[Subject, Any] | None:
        """Where a call is made is not asked here."""
        match = {key: value for key, value in match.items() if key not in ("function", "chain")}
        pairs = ((each, captures(self._framework, match, each)) for each in self._seen(layer))
        return next((pair for pair in pairs if pair[1] is not None), None)

    def _find(self, index: int, rule: Rule, run: Run | None) -> Iterator[Match]:
        if rule.links:
            yield from self._find_chains(index, rule, run)
            return
        if rule.match.get("inputs"):
            return
        chosen = self._wholly_matched(index, run) if rule.picks_calls else self._held
        for held in (self._held[each] for each in self._held if each in chosen):
            if found := self._matching(rule.match, held.layer):
                yield Match(index, rule, [held], *found)

    def _wholly_matched(self, index: int, run: Run | None) -> set[int]:
        """A layer that only the matched calls use is edited itself."""
        totals: collections.Counter[int] = collections.Counter()

        def count(layer: Any, callee: Callable[..., Any], arguments: Arguments) -> Any:
            totals[id(layer)] += 1
            return arguments.pass_to(callee)

        self._editor.counts[index] = collections.Counter()
        self._watch(run, count)
        return {
            key for key, times in self._editor.counts.pop(index).items() if times == totals[key]
        }

    def _find_chains(self, index: int, rule: Rule, run: Run | None) -> Iterator[Match]:
        fits = [
            {
                key: found
                for key, held in self._held.items()
                if (found := self._matching(link, held.layer))
            }
            for link in rule.links
        ]
        if not all(fits):
            return

        def is_link(first: Any, second: Any) -> bool:
            return any(id(first) in a and id(second) in b for a, b in zip(fits, fits[1:]))

        if rule.picks_calls:
            chosen = self._wholly_matched(index, run)
            fits = [{key: fit[key] for key in fit if key in chosen} for fit in fits]
        watch = functools.partial(self._watch, run)
        following, shared = chains.successors(self._framework, self._network, watch, is_link)
        taken: set[int] = set()
        for first, (subject, _) in fits[0].items():
            keys = [first]
            while len(keys) < len(fits) and following.get(keys[-1]) in fits[len(keys)]:
                keys.append(following[keys[-1]])
            outer = self._matching(rule.match, subject.value)
            is_whole = len(keys) == len(fits) and shared.isdisjoint(keys[1:-1])
            if outer and is_whole and taken.isdisjoint(keys):
                taken.update(set(keys) - shared)
                named = {n: v for key, fit in zip(keys, fits) for n, v in fit[key][1].items()}
                links = [self._held[key] for key in keys]
                yield Match(index, rule, links, subject, outer[1] | named, keys[-1] in shared)

    def _edit(self, match: Match) -> None:
        framework, rule = self._framework, match.rule
        held = match.links[-1 if rule.action == "insert_after" else 0]
        names = rule.names_in({**held.variables, **self._calls.globals})
        edit = Edit(framework, rule, match.subject, match.captures, names)
        new = edit.new_layer()
        if rule.action == "insert_after" and match.shares_last:
            insert = functools.partial(edit.call, new=self._adopt(new, rule))
            self._wrap_after(match.links[-2].layer, held.layer, insert)
            return
        head = self._edit_first(held, edit, new)
        for link in [] if rule.inserts else match.links[1:]:
            if match.shares_last and link is match.links[-1]:
                self._wrap_after(head, link.layer, lambda _, given: given.in_order()[0])
            else:
                gap = framework.identity()
                framework.inherit(gap, link.layer)
                self._swap(link, gap)

    def _edit_first(self, held: Held, edit: Edit, new: Any) -> Any:
        """Returns the layer that now stands in its place."""
        if edit.runs_old_layer:
            self._wrap(held.layer, edit, self._adopt(new, edit.rule))
            return held.layer
        inner = new
        if new is None or edit.rule.call:
            new = self._stand_in(edit, inner)
        self.computed += edit.inherit(new if inner is None else inner)
        if inner is not None and inner is not new:
            self._framework.move_hooks(inner, new)
            self.movable.update(place.path for place in held.places)
        self._swap(held, new)
        return new

    def _wrap_after(self, earlier: Any, layer: Any, wrapper: Wrapper) -> None:
        """Wraps only those calls of the layer that get the earlier one's result."""
        results: list[Any] = []

        def remember(callee: Callable[..., Any], given: Arguments) -> Any:
            results[:] = [given.pass_to(callee)]
            return results[0]

        def choose(callee: Callable[..., Any], given: Arguments) -> Any:
            if not results or results[0] is not given.in_order()[0]:
                return given.pass_to(callee)
            results.clear()
            return wrapper(callee, given)

        self._wrappers[id(earlier)].insert(0, remember)
        self._wrappers[id(layer)].append(choose)

    def _stand_in(self, edit: Edit, new: Any) -> Any:
        """A layer that erases or evaluates the rule's `call`, and holds the `new` one, if any."""
        layer, entry = self._framework.identity(), self._framework.entry
        signature = self._framework.signature(getattr(edit.subject.value, entry))
        vars(layer)[entry] = lambda *args, **kw: edit.call(
            layer, Arguments(args, kw, signature), new
        )
        if new is not None:
            self._framework.put(layer, "new", new)
        return layer

    def _wrap(self, layer: Any, edit: Edit, new: Any) -> None:
        self._wrappers[id(layer)].append(lambda callee, given: edit.call(callee, given, new))

    def _swap(self, held: Held, new: Any) -> None:
        framework = self._framework
        framework.set_training(new, held.layer.training)
        for place in held.places:
            framework.put(place.holder, place.name, new)
            self.callback(framework.put, place.holder, place.name, held.layer)
        # A holder may also keep its layers in a plain collection, and run them from there.
        for holder in {id(h): h for p in held.places for h in (p.holder, p.owner)}.values():
            for name, items in list(vars(holder).items()):
                swapped = _with_item_swapped(items, held.layer, new)
                if swapped is not items and items is not framework.children(holder):
                    self._set(holder, name, swapped)

    def _set(self, holder: Any, name: str, value: Any) -> None:
        self.callback(vars(holder).__setitem__, name, vars(holder)[name])
        vars(holder)[name] = value

    def _edit_held_functions(self, index: int, rule: Rule) -> None:
        """A layer of the framework's calls such a function from code that is not instrumented."""
        if rule.picks_calls or rule.links or not rule.match.get("type"):
            return
        for held in self._held.values():
            for name, value in list(vars(held.layer).items()):
                subject = Subject(value, [value], {})
                if (
                    self._framework.owns(type(held.layer))
                    and callable(value)
                    and has_type(self._framework, rule.match, subject)
                ):
                    self._set(
                        held.layer, name, self._editor.held(index, value, held.places[0].owner)
                    )


def _with_item_swapped(items: Any, old: Any, new: Any) -> Any:
    if type(items) in (list, tuple) and any(each is old for each in items):
        return type(items)(new if each is old else each for each in items)
    if type(items) is dict and any(each is old for each in items.values()):
        return {key: new if each is old else each for key, each in items.items()}
    return items
