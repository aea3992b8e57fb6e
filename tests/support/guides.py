"""Follows a guide of the manual as its reader would. docs/testing.md has the conventions."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass

from support import ROOT, notebooks
from support.loading import write_files

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NEEDS_TORCH = "This section needs PyTorch."
GIT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "test"), ("EMAIL", "test@localhost"))
}


@dataclass
class Step:
    language: str
    text: str
    needs_torch: bool
    file: str | None
    expected: str | None = None


def steps_of(page):
    steps = []
    for section in re.split(r"^## ", page.read_text(), flags=re.MULTILINE):
        for block in BLOCK.finditer(section):
            language, text = block.groups()
            named = re.search(r"`([\w./]+\.\w+)`:\s*\Z", section[: block.start()])
            if language in ("text", "diff"):
                steps[-1].expected = text
            else:
                assert named or language in ("sh", "python"), f"nothing runs this:\n{text}"
                steps.append(Step(language, text, NEEDS_TORCH in section, named and named[1]))
    return steps


def readme_jobs(*, with_torch=False):
    steps = [step for step in steps_of(ROOT / "README.md") if step.needs_torch == with_torch]
    jobs = [step for step in steps if step.text.startswith("deploy/graft ")]
    assert jobs and all(job.expected for job in jobs)
    return jobs


def check_output(step, output):
    if step.expected is not None:
        parts = re.split(r"\.\.\.\n?", step.expected.strip())
        pattern = ".*".join(re.escape(part.rstrip("\n")) for part in parts)
        assert re.fullmatch(pattern, output.strip(), re.DOTALL), f"{step.text}gave:\n{output}"


def write_graft_command(folder):
    command = folder / "graft"
    folder.mkdir(exist_ok=True)
    command.write_text(
        f'#!/bin/sh\nPYTHONPATH="{ROOT}/client" exec "{sys.executable}" -m graft "$@"'
    )
    command.chmod(0o755)
    return command


class Reader:
    """Works in a new repository, with `server` for the default address."""

    def __init__(self, server, scratch):
        self.server, self.folder = server, scratch / "project"
        subprocess.run(["git", "init", "-q", self.folder], check=True)
        path = f"{write_graft_command(scratch / 'bin').parent}:{os.environ['PATH']}"
        self.variables = {**os.environ, **GIT_IDENTITY, "PATH": path, "GRAFT_URL": server.url}

    def run_shell(self, text):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", text.replace("localhost:8484", self.server.url)],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        status = re.search(r"# exits with (\d)$", text)
        assert done.returncode == (int(status[1]) if status else 0), f"{text}gave:\n{done.stdout}"
        return done.stdout

    def follow(self, name, *, with_torch=False):
        """Runs either the sections that need PyTorch or the others, and saves the files of all."""
        steps = steps_of(ROOT / "docs" / name)
        steps = [step for step in steps if step.file or step.needs_torch == with_torch]
        assert not all(step.file for step in steps)
        if any(step.language == "python" and not step.file for step in steps):
            with notebooks.kernel(self.server) as kernel:
                self._take(steps, kernel)
        else:
            self._take(steps, None)

    def _take(self, steps, kernel):
        for step in steps:
            if step.file:
                write_files(self.folder, {step.file: step.text})
            elif step.language == "sh":
                check_output(step, self.run_shell(step.text))
            else:
                cell = kernel.run(step.text)
                values = [each for each in cell.outputs if "execution_count" in each]
                check_output(step, cell.printed + notebooks.shown(values, "text/plain"))
