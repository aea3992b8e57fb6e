"""The second process: the rewritten model, against what the first one saw."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from graft.diagnostics import count
from graft.live.weights import Layout, Pairing, listing
from graft.trial import measures
from graft.trial.conversion import convert
from graft.trial.job import File, Job
from graft.trial.reach import tracing
from graft.trial.reference import SEED, Behaviour, Reference
from graft.trial.report import ModelReport
from graft.trial.sources import Sources
from graft.trial.subject import FAILURES, Subject, in_words, maker, seed_all

_MODES = {False: "evaluation", True: "training"}


class _Broken(Exception):
    """The report says how."""


class After:
    """Adds to the report, and to `lines` those that run."""

    def __init__(
        self,
        job: Job,
        index: int,
        sources: Sources,
        load: Callable[[], Reference],
        report: ModelReport,
    ) -> None:
        self._job, self._model, self._sources = job, job.models[index], sources
        self._load, self._report = load, report
        self._meaning = job.expectation.keeps_meaning

    @functools.cached_property
    def _reference(self) -> Reference:
        """Loading it imports the framework. The model must do that first, as it did before the
        edit, since it may choose the number of threads and with it the rounding."""
        return self._load()

    def judge(self, lines: dict[File, set[int]]) -> None:
        with contextlib.suppress(_Broken):
            with self._step("does not build after the edit"):
                make = maker(self._model, self._job.files)
            inputs = self._reference.inputs
            with tracing(self._sources.imported, lines):
                with self._step("does not build after the edit"):
                    seed_all(SEED)
                    subject = Subject(self._wrapped(make()), inputs)
                self._judge_built(subject)

    def _wrapped(self, network: Any) -> Any:
        cls = type(network)
        wrapper = getattr(sys.modules.get(cls.__module__), f"{cls.__name__}Opt", None)
        return wrapper(network) if wrapper and self._job.expectation.is_opt else network

    @contextlib.contextmanager
    def _step(self, failure: str, code: str = "model-broken") -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            place = self._sources.place_of(error)
            hint = "the line is in the rewritten file" if place else None
            self._report.fail(code, f"{failure}: {in_words(error)}", hint=hint, **place)
            raise _Broken from None

    def _judge_built(self, subject: Subject) -> None:
        reference = self._reference
        with self._step("does not run after the edit"):
            subject.wake()
        layout = subject.layout()
        self._tell_keys(layout)
        wanted = reference.live or reference.original
        pairing = Pairing.of(wanted.layout, layout)
        starts = measures.spreads(subject)
        subject.assign(subject.loose_tensors(), reference.drawn)
        pairing.load(subject.framework, subject.network, wanted.values)
        if self._job.conversion and reference.live and not pairing.faults:
            with self._step(f"cannot write {self._job.conversion.new}", "checkpoint-unusable"):
                self._report.facts += convert(self._job.conversion, subject, reference, pairing)
        pairing.fill(subject.framework, subject.network)
        outputs, called = self._run(subject)
        if self._has_remaining(subject, called):
            return
        if reference.live:
            self._against_live_edit(subject, pairing, starts, outputs)
        else:
            self._without_live_edit(pairing)
        if self._report.passed:
            self._against_original(subject, pairing, outputs)

    def _tell_keys(self, layout: Layout) -> None:
        old, new = self._reference.original.layout.shapes, layout.shapes
        keys = self._report.keys = {
            "added": [key for key in new if key not in old],
            "removed": [key for key in old if key not in new],
            "reshaped": [key for key in new if old.get(key, new[key]) != new[key]],
        }
        told = [f"{len(each):,} {how} ({listing(each, 2)})" for how, each in keys.items() if each]
        self._report.facts.append(f"keys: {', '.join(told) or f'the same {len(new):,}'}")

    def _run(self, subject: Subject) -> tuple[dict[bool, list[Any]], set[int]]:
        """The outputs by mode, and the identities of the layers that were called."""
        outputs: dict[bool, list[Any]] = {}
        called: set[int] = set()
        values = subject.copies(subject.state())
        for training in self._reference.original.outputs:
            subject.assign(subject.state(), values)
            with (
                self._step(f"does not run in {_MODES[training]} mode after the edit"),
                subject.watching(lambda layer, _: called.add(id(layer))),
            ):
                outputs[training] = subject.run(training)
        if self._reference.is_differentiable:
            with self._step("has no backward pass after the edit"):
                if not subject.differentiate():
                    raise ValueError("no output depends on a parameter")
            self._report.facts.append("runs: in evaluation and training mode, and backwards")
        elif True in outputs:
            self._report.facts.append("runs: in both modes; there was no backward pass to try")
        elif outputs:
            self._report.facts.append(
                "runs: in evaluation mode; the original does not train on this"
            )
        else:
            self._not_compared("it was built and not run, since it has no input")
        return outputs, called

    def _against_live_edit(
        self,
        subject: Subject,
        pairing: Pairing,
        starts: dict[str, measures.Spread],
        outputs: dict[bool, list[Any]],
    ) -> None:
        reference, expectation = self._reference, self._job.expectation
        assert reference.live
        if pairing.faults:
            faults = "; ".join(pairing.faults)
            self._report.fail("keys-differ", f"beside the live edit, {faults}")
            return
        if changed := [
            key
            for key, source in pairing.sources.items()
            if source in reference.starts
            and not starts[key].is_like(reference.starts[source], standard_errors=10)
        ]:
            self._report.fail("start-differs", f"it initialises {listing(changed)} in another way")
        self._check_class_names(subject)
        if not expectation.is_exact:
            self._report.facts.append("live edit: none for the rules that only source can match")
        if expectation.rules or expectation.is_exact:
            edits = count(reference.edit_count, "edit")
            self._report.facts.append(f"live edit: {edits}; no matching layer remains")
            modes = [False, True] if expectation.is_exact else [False]
            self._compare(
                subject, "live edit", reference.live, outputs, modes, expectation.is_exact
            )

    def _check_class_names(self, subject: Subject) -> None:
        """Code that shards or freezes a model often picks its blocks by those names."""
        wanted = self._reference.own_classes
        if renamed := [
            path
            for path, layer in subject.walk()
            if wanted.get(path) in {base.__name__ for base in type(layer).__mro__[1:]}
            and wanted[path] != type(layer).__name__
        ]:
            self._report.fail("class-renamed", f"it renames the class of {listing(renamed)}")

    def _has_remaining(self, subject: Subject, called: set[int]) -> bool:
        edited, report = self._reference.edited, self._report
        paths = [
            path
            for path, layer in subject.walk()
            if path in edited
            and subject.framework.describe(layer) == edited[path].description
            and (id(layer) in called or not edited[path].was_called)
        ]
        report.accepted = [path for path in paths if edited[path].is_accepted]
        if faulty := [path for path in paths if not edited[path].is_accepted]:
            report.remaining += faulty
            report.fail(
                "layers-remain",
                f"the edit misses {count(len(faulty), 'matching layer')}: {listing(faulty)}",
                hint="the first is built here. Rewrite that file too, or narrow the rule",
                **edited[faulty[0]].place,
            )
        return bool(paths)

    def _without_live_edit(self, pairing: Pairing) -> None:
        obstacle = self._reference.obstacle
        self._report.facts.append(f"live edit: none, since {obstacle}")
        if self._job.conversion:
            message = f"a checkpoint is converted by the live edit, and there is none: {obstacle}"
            self._report.fail("checkpoint-unusable", message)
        elif self._meaning == "no" or pairing.faults:
            self._not_compared(f"nothing says what its outputs should be, since {obstacle}")

    def _against_original(
        self, subject: Subject, pairing: Pairing, outputs: dict[bool, list[Any]]
    ) -> None:
        """In training too, unless that is random: another form of dropout draws other numbers."""
        original = self._reference.original
        if not outputs:
            return
        if self._meaning != "no" and not pairing.faults:
            modes = [False, True] if self._meaning == "always" else [False]
            modes = [each for each in modes if not (each and each in original.random)]
            self._compare(subject, "original", original, outputs, modes, is_exact=False)
            return
        found = measures.Difference.of(
            subject.framework, outputs[False], original.outputs[False], is_exact=False
        )
        self._report.differences["original"] = found.largest
        told = found.fault or f"the outputs differ by up to {found.largest:.2g}"
        self._report.facts.append(f"against the original, which it need not equal: {told}")

    def _compare(
        self,
        subject: Subject,
        name: str,
        wanted: Behaviour,
        outputs: dict[bool, list[Any]],
        modes: list[bool],
        is_exact: bool,
    ) -> None:
        report, told = self._report, []
        for training in (each for each in modes if each in outputs and each in wanted.outputs):
            mode, expected = f"{_MODES[training]} mode", wanted.outputs[training]
            found = measures.Difference.of(subject.framework, outputs[training], expected, is_exact)
            if found.fault and training in wanted.unsteady:
                doubt = "two runs before the edit already differ"
            elif not found.fault and not measures.has_numbers(subject.framework, expected):
                doubt = "no tensor with a finite number is found in the output"
            else:
                report.differences[name] = max(found.largest, report.differences.get(name, 0))
                told.append(f"{found.largest:.2g} in {mode}")
                if found.fault and report.passed:
                    report.fail("outputs-differ", f"beside the {name} in {mode}, {found.fault}")
                continue
            told.append(f"not known in {mode}, where {doubt}")
            if not training:
                self._not_compared(f"it cannot be compared with the {name}: {doubt}")
        if told:
            report.facts.append(f"largest difference from the {name}: {', '.join(told)}")

    def _not_compared(self, message: str) -> None:
        self._report.warn("not-compared", message)
