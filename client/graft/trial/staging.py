"""A converted checkpoint takes its place only after the trial has passed."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from graft.errors import InputError
from graft.trial.job import Conversion


@contextlib.contextmanager
def staging(old: Path, new: Path) -> Iterator[Conversion]:
    """A folder beside `new` for the trial to write in. `finish` moves the file from there."""
    if not old.is_file():
        raise InputError(f"cannot read {old}: there is no such file")
    if new.is_dir():
        raise InputError(f"cannot write {new}: it is a folder")
    try:
        folder = tempfile.TemporaryDirectory(prefix=".graft-", dir=new.resolve().parent)
    except OSError as error:
        raise InputError(f"cannot write {new}: {error.strerror}") from None
    with folder:
        yield Conversion(str(old), str(new), os.path.join(folder.name, new.name))


def finish(conversion: Conversion) -> None:
    try:
        # MindSpore leaves its files read-only.
        os.chmod(conversion.staged, os.stat(conversion.old).st_mode & 0o666 | 0o200)
        os.replace(conversion.staged, os.path.realpath(conversion.new))
    except OSError as error:
        raise InputError(f"cannot write {conversion.new}: {error.strerror}") from None
