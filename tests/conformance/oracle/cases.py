"""Runs the check.py of a folder in tests/rewrite/cases, since a snapshot can preserve a bug."""

import multiprocessing
import os
import runpy
import shutil
import sys

from support.rewrite_cases import CASES, rewritten_sources, sources_of


def cases_on(framework):
    return [
        case
        for case in CASES
        if (case / "check.py").exists()
        and ("mindspore" in (case / "check.py").read_text()) == (framework == "mindspore")
    ]


def run_inside(folder, script):
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    runpy.run_path(str(script))


def check(case, folder, framework):
    """In a process of its own, since cases share the names of their modules."""
    if (case / "unsent").exists():
        shutil.copytree(case / "unsent", folder, dirs_exist_ok=True)
    for path, text in rewritten_sources(case).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    (folder / "original.py").write_text(sources_of(case).get("model.py", ""))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([framework, __name__])
    process = context.Process(target=run_inside, args=(folder, case / "check.py"))
    process.start()
    process.join()
    assert process.exitcode == 0
