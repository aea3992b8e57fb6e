"""The client's side of a trial: starting its processes, and gathering their findings."""

from __future__ import annotations

import dataclasses
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import graft
from graft.diagnostics import Diagnostic, count
from graft.errors import InputError
from graft.live.weights import listing
from graft.progress import Waiting
from graft.project.submission import Submission
from graft.trial.job import File, Job
from graft.trial.reach import changed_statements
from graft.trial.report import ModelReport, TrialReport
from graft.trial.worker import load, save

_INSIDE = "GRAFT_IN_TRIAL"
# The model's environment gets this package, and none of the client's other libraries.
_START = """
import importlib.util, sys
sys.path[:] = filter(None, sys.path)
spec = importlib.util.spec_from_file_location("graft", sys.argv[1])
sys.modules["graft"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["graft"])
importlib.import_module("graft.trial.worker").main(*sys.argv[2:])
"""


def files_of(submission: Submission, texts: Mapping[str, str]) -> list[File]:
    """`texts` has those that change."""
    files = []
    for name in sorted(submission.targets):
        file = submission.files[name]
        path = os.path.realpath(file.path) if submission.is_from_disk(name) else None
        old = file.text
        files.append(File(name, path, old, texts.get(name, old)))
    return files


def import_roots(submission: Submission) -> list[str]:
    """The folders in which the targets' names start."""
    names = filter(submission.is_from_disk, sorted(submission.targets))
    paths = ((submission.files[name].path.absolute(), name.count("/")) for name in names)
    return list(dict.fromkeys(str(path.parents[depth]) for path, depth in paths))


def run_trial(job: Job, python: str, strict: bool) -> TrialReport:
    if _INSIDE in os.environ:
        raise InputError(
            'a trial imports this file, so its own trial must be under `if __name__ == "__main__":`'
        )
    report = _run_once(job, python)
    # Only the rewritten model shows which of the sites with `# graft: ignore` were left.
    spared = {index: frozenset(each.accepted) for index, each in enumerate(report.models)}
    if report.passed and any(spared.values()):
        report = _run_once(dataclasses.replace(job, spared=spared), python)
        for model, paths in zip(report.models, spared.values()):
            if model.accepted:
                model.fail("layers-remain", f"the edit misses {listing(model.accepted)}")
            if paths:
                model.facts.append(f"left, as `# graft: ignore` allows: {listing(sorted(paths))}")
    for model in report.models if strict else []:
        model.diagnostics = [dataclasses.replace(d, severity="error") for d in model.diagnostics]
    return report


def _run_once(job: Job, python: str) -> TrialReport:
    with tempfile.TemporaryDirectory(prefix="graft-trial-") as name, Waiting("") as waiting:
        folder = Path(name)
        save(folder / "job", job)
        for side in ("before", "after"):
            waiting.message = f"trying {count(len(job.models), 'model')} {side} the edit"
            ending = _run_process(python, side, folder)
            done = [folder / f"{side}-{index}" for index in range(len(job.models))]
            reports = [load(each) for each in done if each.exists()]
            if len(reports) < len(done):
                return TrialReport([*reports, _ended(job.models[len(reports)].name, side, ending)])
            if side == "before" and not any(folder.glob("reference-*")):
                return TrialReport(reports)
        report = TrialReport(reports)
        if report.passed:
            _tell_reach(report, job.files, load(folder / "reached"))
        return report


def _run_process(python: str, side: str, folder: Path) -> str:
    """Returns how it ended, in words. What the model prints is shown only there."""
    command = [python, "-B", "-c", _START, graft.__file__, side, str(folder)]
    # Both processes must go through a set of names in the same order.
    environment = {"PYTHONHASHSEED": "0", **os.environ, _INSIDE: "1"}
    log = folder / f"{side}.log"
    try:
        with log.open("wb") as stream:
            status = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, env=environment
            ).returncode
    except OSError as error:
        raise InputError(f"cannot run {python}: {error.strerror}") from None
    ending = f"signal {-status}" if status < 0 else f"status {status}"
    said = log.read_bytes()[-400:].decode(errors="replace").strip().rpartition("\n")[2]
    return f"{ending}, after the line: {said}" if said else ending


def _ended(model: str, side: str, ending: str) -> ModelReport:
    report = ModelReport(model)
    code = "model-unusable" if side == "before" else "model-broken"
    report.fail(code, f"its process {side} the edit ended with {ending}")
    return report


def _tell_reach(report: TrialReport, files: Sequence[File], reached: Sequence[set[int]]) -> None:
    changed = [(file, lines) for file, lines in zip(files, reached) if file.is_changed]
    statements = [
        (f"{each.scope} in {file.name}" if each.scope else file.name, lines.isdisjoint(each.lines))
        for file, lines in changed
        for each in changed_statements(file)
    ]
    missed = [place for place, is_missed in statements if is_missed]
    if changed and not any(lines for _, lines in changed):
        names = listing([file.name for file, _ in changed], 2)
        hint = "a module of that name may be imported from another folder"
        message = f"the trial shows nothing: no model imports {names}"
        report.remarks.append(Diagnostic("error", "edit-not-run", message, hint=hint))
    elif statements and len(missed) == len(statements):
        message = f"the trial shows nothing: no model runs {listing(dict.fromkeys(missed), 2)}"
        hint = "name a model, or give it arguments, with which the changed code runs"
        report.remarks.append(Diagnostic("error", "edit-not-run", message, hint=hint))
    elif statements:
        ran = f"{len(statements) - len(missed):,} of {count(len(statements), 'changed statement')}"
        rest = f"; not tried: {listing(dict.fromkeys(missed), 3)}" if missed else ""
        report.facts.append(f"the trial ran {ran}{rest}")
