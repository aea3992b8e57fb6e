"""One process of a trial. Its folder has the job, and gets a file for each model that is done."""

from __future__ import annotations

import functools
import pickle
import sys
from pathlib import Path
from typing import Any

from graft.live.calls import Calls
from graft.trial.after import After
from graft.trial.before import Before
from graft.trial.job import File, Job
from graft.trial.pickling import PROTOCOL
from graft.trial.reach import IMPORT
from graft.trial.sources import Sources


def save(path: Path, value: Any) -> None:
    with path.with_suffix(".part").open("wb") as stream:
        pickle.dump(value, stream, PROTOCOL)
    path.with_suffix(".part").rename(path)


def load(path: Path) -> Any:
    with path.open("rb") as stream:
        return pickle.load(stream)


def main(side: str, folder_name: str) -> None:
    folder = Path(folder_name)
    job: Job = load(folder / "job")
    sys.path[:] = dict.fromkeys([*job.search_path, *sys.path])
    sys.argv[1:] = []
    {"before": _before, "after": _after}[side](job, folder)


def _before(job: Job, folder: Path) -> None:
    rules = job.expectation.rules
    sources = Sources(job.files, is_new=False, calls=Calls(rules) if rules else None)
    for index in range(len(job.models)):
        before = Before(job, index, sources)
        if reference := before.reference():
            save(folder / f"reference-{index}", reference)
        save(folder / f"before-{index}", before.report)


def _after(job: Job, folder: Path) -> None:
    sources = Sources(job.files, is_new=True)
    lines: dict[File, set[int]] = {}
    for index in range(len(job.models)):
        report = load(folder / f"before-{index}")
        if (folder / f"reference-{index}").exists():
            reference = functools.partial(load, folder / f"reference-{index}")
            After(job, index, sources, reference, report).judge(lines)
        save(folder / f"after-{index}", report)
    imported = set(sources.imported.values())
    reached = [{IMPORT, *lines.get(each, ())} if each in imported else set() for each in job.files]
    save(folder / "reached", reached)
