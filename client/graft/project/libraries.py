"""Finding installed libraries, in this interpreter's environment or in another's."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from graft.errors import InputError
from graft.project import locate

_PATIENCE_SECONDS = 60


class Libraries:
    """Looks in the environment of `python` first, and then in this one if `own` is true."""

    def __init__(self, python: str | None = None, *, own: bool = True) -> None:
        self._python, self._own = python, own

    @classmethod
    def of_command(cls, given: str | None) -> Libraries:
        """`graft` may have an environment of its own, as pipx and pre-commit give it."""
        if given:
            if not (python := _interpreter(given)):
                raise InputError(f"--python: {given} is no interpreter, and no environment")
            return cls(python, own=False)
        active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
        if not active or os.path.realpath(active) == os.path.realpath(sys.prefix):
            return cls()
        return cls(_interpreter(active))

    @property
    def python(self) -> str:
        return self._python or sys.executable

    def roots(self, packages: Iterable[str]) -> dict[str, list[str]]:
        """For each top-level name, the folders that it is imported from."""
        names = sorted(packages)
        found = _ask(self._python, names) if self._python and names else {}
        for name in names:
            if self._own and not found.get(name):
                found[name] = locate.locations(name)
        return {
            name: [
                os.path.dirname(os.path.abspath(each)) for each in places if os.path.exists(each)
            ]
            for name, places in found.items()
        }


def _interpreter(word: str) -> str | None:
    inner = ("bin/python", "Scripts/python.exe", "python.exe")
    return next(
        filter(None, map(shutil.which, [word, *(f"{word}/{each}" for each in inner)])), None
    )


def _ask(python: str, names: list[str]) -> dict[str, list[str]]:
    command = [python, "-B", "-c", Path(locate.__file__).read_text("utf-8"), *names]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = error.strerror if isinstance(error, OSError) else "it does not answer"
        raise InputError(f"cannot run {python}: {reason}") from None
    try:
        return dict(json.loads(done.stdout.splitlines()[-1]))
    except (IndexError, TypeError, ValueError):
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{python} cannot list its libraries: {said or 'no answer'}") from None
