"""The first process: the original model, and its live edit."""

from __future__ import annotations

import contextlib
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from graft.diagnostics import count
from graft.live.construction import callers, construction_of, recording
from graft.live.edit import LiveEdit
from graft.live.matching import captures
from graft.live.places import Held, held_layers
from graft.live.rules import is_for, parts
from graft.live.weights import listing
from graft.trial import measures
from graft.trial.checkpoints import Checkpoint
from graft.trial.job import Job
from graft.trial.reference import ORIGINAL_SEED, SEED, Behaviour, EditedLayer, Reference
from graft.trial.report import ModelReport
from graft.trial.sources import Sources
from graft.trial.subject import FAILURES, Subject, in_words, maker, seed_all


class Before:
    def __init__(self, job: Job, index: int, sources: Sources) -> None:
        self._job, self._model, self._sources = job, job.models[index], sources
        self._spared = job.spared.get(index, frozenset())
        self.report = ModelReport(self._model.name)
        # Of the original: the paths of the layers that it calls, and of those that it calls on a
        # line with `# graft: ignore`; its tensors as they were built.
        self._called: set[str] = set()
        self._accepted: set[str] = set()
        self._starts: dict[str, measures.Spread] = {}
        self._loose: dict[str, Any] = {}

    def reference(self) -> Reference | None:
        """None if the model or its checkpoint is of no use."""
        code, doing = "model-unusable", "does not build before the edit"
        try:
            make = maker(self._model, self._job.files)
            seed_all(ORIGINAL_SEED)
            subject = Subject(
                make(), pickle.loads(self._model.inputs) if self._model.inputs else None
            )
            doing = "does not run on these inputs before the edit"
            self._observe(subject)
            if conversion := self._job.conversion:
                code, doing = "checkpoint-unusable", f"cannot load {conversion.old} before the edit"
                Checkpoint(subject.framework, conversion.old).load_into(subject.network)
            else:
                measures.unsettle(subject.framework, subject.state())
                measures.calibrate(subject)
            reference = _of_original(subject)
        except FAILURES as error:
            self.report.fail(code, f"{doing}: {in_words(error)}", **self._sources.place_of(error))
            return None
        framework = subject.framework
        del subject
        reference.obstacle = self._obstacle()
        try:
            self._edit_live(framework, make, reference)
        except FAILURES as error:
            reference.obstacle = f"the rules fail on the built model, with {in_words(error)}"
        return reference

    def _observe(self, subject: Subject) -> None:
        subject.wake()
        self._starts = measures.spreads(subject)
        self._loose = subject.copies(subject.loose_tensors())
        called, accepted = set(), set()

        def note(layer: Any, _: Any) -> None:
            called.add(id(layer))
            frames = (f for f in callers() if f.f_code.co_filename in self._sources.imported)
            frame = next(frames, None)
            if frame and self._sources.accepts(frame.f_code.co_filename, frame.f_lineno):
                accepted.add(id(layer))

        if subject.inputs:
            with subject.watching(note):
                subject.rehearse()
        self._called = {path for path, layer in subject.walk() if id(layer) in called}
        self._accepted = {path for path, layer in subject.walk() if id(layer) in accepted}

    def _obstacle(self) -> str | None:
        expectation = self._job.expectation
        matches = (part for rule in expectation.rules for part in parts(rule["match"]))
        if not self._model.inputs and any(m.get("chain") or m.get("function") for m in matches):
            return "the rules match by calls, and there is no input to make them"
        return expectation.obstacle

    def _edit_live(self, framework: Any, make: Callable[[], Any], reference: Reference) -> None:
        expectation, sources = self._job.expectation, self._sources
        rules = [] if reference.obstacle else expectation.rules
        with (
            recording(framework, [ban["match"] for ban in expectation.bans]),
            LiveEdit(framework, rules, sources.calls, sources.names) as live,
        ):
            seed_all(SEED)
            twin = Subject(live.build(make), reference.inputs)
            twin.wake()
            starts, old = measures.spreads(twin), twin.state()
            self._draw_alike(twin, reference)
            if reference.obstacle:
                return
            unloaded, _ = framework.restore(twin.network, reference.original.values)
            layers = twin.layers()
            live.apply(
                twin.network, lambda _: twin.run(), lambda m: m.links[0].path in self._spared
            )
            twin.wake()
            _trace_tensors(
                twin, live, {k: v for k, v in old.items() if k not in unloaded}, reference
            )
            reference.starts = dict(self._steady_starts(starts, reference.kept))
            reference.edited = dict(self._edited_layers(live, layers, twin.layers()))
            if not self._job.conversion and expectation.keeps_meaning == "no":
                known = reference.kept.keys() | reference.computed
                measures.unsettle(
                    framework, {k: v for k, v in twin.state().items() if k not in known}
                )
            reference.live = Behaviour.of(twin, live)
            reference.edit_count = live.count
            reference.own_classes = self._own_classes(twin)
            with contextlib.suppress(*FAILURES):
                reference.is_differentiable = reference.is_differentiable and twin.differentiate()
            self._check_bans(twin)
            if self._job.conversion and live.drops_weights:
                message = "`weights` needs a layer that takes the place of the matched one"
                self.report.fail("checkpoint-unusable", message)

    def _own_classes(self, twin: Subject) -> dict[str, str]:
        modules = {each.module for each in self._job.files}
        classes = ((path, type(layer)) for path, layer in twin.walk())
        return {path: cls.__name__ for path, cls in classes if path and cls.__module__ in modules}

    def _draw_alike(self, twin: Subject, reference: Reference) -> None:
        tensors = twin.loose_tensors()
        reference.drawn = {
            key: value
            for key, value in self._loose.items()
            if key in tensors and not twin.framework.equal(value, tensors[key])
        }
        twin.assign(tensors, reference.drawn)

    def _steady_starts(
        self, starts: dict[str, measures.Spread], kept: dict[str, str]
    ) -> Iterator[tuple[str, measures.Spread]]:
        """Those that two builds agree on."""
        for key, old in kept.items():
            first, second = self._starts.get(old), starts[old]
            if first and second.is_telling and second.is_like(first, standard_errors=4):
                yield key, second

    def _edited_layers(
        self, live: LiveEdit, before: dict[str, str], after: dict[str, str]
    ) -> Iterator[tuple[str, EditedLayer]]:
        for match in live.matches:
            path = match.links[0].path
            if path in before and after.get(path) != before[path] and path not in live.movable:
                is_accepted = any(map(self._is_accepted, match.links))
                place = self._place(match.links[0])
                yield path, EditedLayer(before[path], place, path in self._called, is_accepted)

    def _is_accepted(self, held: Held) -> bool:
        lines = construction_of(held.layer).stack
        return held.path in self._accepted or any(self._sources.accepts(*each) for each in lines)

    def _place(self, held: Held) -> dict[str, Any]:
        stack = construction_of(held.layer).stack
        return self._sources.place(*stack[0]) if stack else {}

    def _check_bans(self, subject: Subject) -> None:
        framework = subject.framework
        for ban in (each for each in self._job.expectation.bans if is_for(each, framework)):
            if any(part.keys() & {"function", "inputs", "chain"} for part in parts(ban["match"])):
                continue
            found = [
                held
                for held in held_layers(framework, subject.network).values()
                if not self._is_accepted(held)
                and any(
                    captures(framework, ban["match"], each) is not None
                    for each in held.subjects(framework, self._sources.names)
                )
            ]
            if found:
                self.report.remaining += (paths := [held.path for held in found])
                message = f"{ban['forbid']}: it has {count(len(paths), 'such layer')}, "
                self.report.fail("layers-remain", message + listing(paths), **self._place(found[0]))


def _of_original(subject: Subject) -> Reference:
    behaviour = Behaviour.of(subject)
    try:
        is_differentiable = True in behaviour.outputs and subject.differentiate()
    except FAILURES:
        is_differentiable = False
    names = subject.framework.stored_names(subject.network)
    kept = {key: key for key in behaviour.values}
    return Reference(subject.inputs, behaviour, names, is_differentiable, kept=kept)


def _trace_tensors(
    twin: Subject, live: LiveEdit, old: dict[str, Any], reference: Reference
) -> None:
    """Notes where each tensor of the edited network comes from."""
    old_keys = {id(tensor): key for key, tensor in old.items()}
    computed = set(map(id, live.computed))
    state = twin.state()
    reference.computed = {key for key, tensor in state.items() if id(tensor) in computed}
    reference.kept = {
        key: key if old.get(key) is tensor else old_keys[id(tensor)]
        for key, tensor in state.items()
        if id(tensor) in old_keys and key not in reference.computed
    }
