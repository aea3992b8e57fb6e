"""The trial fails the wrong results of an earlier release, and passes today's for the same cases.

`fixtures/wrong_results` has what commit 99f506d made of a case's model.py, if it changed that.
"""

import json
import multiprocessing
import sys

import pytest

from graft.trial import running, worker
from graft.trial.expectation import expectation_of
from graft.trial.job import File, Job
from graft.trial.models import model_of
from support import ROOT
from support.marks import cases
from support.rewrite_cases import CASES, rewrite, sources_of

WRONG_RESULTS = ROOT / "tests/conformance/fixtures/wrong_results"
HEADS = ["3,2,5,4"] * 3
TRIALS = {
    "args-misfit-new-class": ("model-broken", "Net()", "2,4"),
    "attention-out-proj-skipped": ("layers-remain", "Net()", "2,3,4"),
    "children-slice-shifted": ("keys-differ", "Net()", "2,4"),
    "class-name-init-wrapper": ("model-broken", "Net()", "2,2,4,4"),
    "encoder-default-relu-skipped": ("outputs-differ", "Net()", "2,3,4"),
    "encoder-stack-layer-wrapped": ("model-broken", "Net()", "2,3,4"),
    "eval-of-constant-names": ("layers-remain", "make()", "2,4"),
    "factory-misses-renamed-parameter": ("model-broken", "Net()", "2,8"),
    "fast-path-reads-wrapped-linear": ("model-broken", "Layer()", "2,3,4"),
    "fusion-args-from-helper-refused": ("layers-remain", "Net()", "2,4,5,5"),
    "fusion-keeps-old-conv": ("keys-differ", "Net()", "2,4,5,5"),
    "hook-on-replaced-call": ("outputs-differ", "Net()", "2,4"),
    "layer-built-in-context-file": ("layers-remain", "Net()", "2,4"),
    "lazy-layer-skipped": ("outputs-differ", "Net()", "2,3"),
    "lazy-layer-subclass": ("model-broken", "Net()", "2,3"),
    "library-default-relu": ("layers-remain", "make()", "2,2,4,4"),
    "pattern-drops-helper-mask": ("outputs-differ", "Net()", *HEADS),
    "pattern-kept-by-in-place-dropout": ("outputs-differ", "Net()", *HEADS),
    "required-argument-removed": ("model-broken", "Net()", "2,3,5,5"),
    "set-args-drops-side-effect": ("outputs-differ", "Net([0.2, 0.3])", "16,4"),
    "shard-by-class-name": ("class-renamed", "Net()", "2,4"),
    "subclass-renames-forward-parameter": ("model-broken", "Net().layers[0]", "hidden_states=2,4"),
    "template-name-undefined": ("model-broken", "Net()", "2,4"),
    "tied-weight-wrapped": ("keys-differ", "Net()", "2,3:int:5"),
    "training-flag-in-container": ("layers-remain", "Net()", "8,4"),
    "weight-norm-wrapped": ("model-broken", "Net()", "2,4"),
}
QUICK = {"tied-weight-wrapped", "hook-on-replaced-call", "eval-of-constant-names"}


@pytest.fixture(autouse=True)
def forked_workers(monkeypatch):
    """They spare each trial two imports of PyTorch."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch"])

    def run_process(_, side, folder):
        process = context.Process(target=worker.main, args=(side, str(folder)))
        process.start()
        process.join()
        return f"status {process.exitcode}"

    monkeypatch.setattr(running, "_run_process", run_process)


def faults(case, changed, call, *inputs):
    options = json.loads((case / "options.json").read_text())
    files = [
        File(name, str(case / name), text, changed.get(name, text))
        for name, text in sources_of(case).items()
        if name not in options.get("context", [])
    ]
    folders = [str(case), str(case / "unsent")]
    job = Job([model_of(f"model:{call}", inputs)], files, folders, expectation_of(options, None))
    return [each.code for each in running.run_trial(job, sys.executable, strict=True).diagnostics]


@pytest.mark.parametrize("name", cases(TRIALS, QUICK))
def test_the_wrong_result_fails_and_a_complete_one_passes(name):
    (case,) = (each for each in CASES if each.name == name)
    code, *model = TRIALS[name]
    wrong = WRONG_RESULTS / f"{name}.py"
    assert faults(case, {"model.py": wrong.read_text()} if wrong.exists() else {}, *model) == [code]
    reply = rewrite(case)
    if reply.get("complete") and reply["files"]:
        assert faults(case, reply["files"], *model) == []
