"""Replacing source files, all or none."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from graft.errors import InputError
from graft.project.changes import Change
from graft.project.files import SourceFile, shown_path
from graft.project.signals import deferring_signals


def write_changes(changes: Sequence[Change]) -> None:
    """Stages every file beside its target, and only then renames them into place.

    A signal before the first rename leaves them all as they were. A later one waits for the last.
    """
    with deferring_signals() as signals, contextlib.ExitStack() as cleanup:
        staged = []
        for change in changes:
            staged.append(_stage(change.file, change.content, cleanup))
            if signals:
                return
        for change in changes:
            if SourceFile.read(change.file.path).content != change.file.content:
                raise InputError(f"{shown_path(change.file.path)} was edited during the rewrite")
        with contextlib.ExitStack() as undo:
            for change, temporary in zip(changes, staged):
                _replace(change.file, temporary)
                undo.callback(_restore, change.file, cleanup)
            undo.pop_all()


def _restore(file: SourceFile, cleanup: contextlib.ExitStack) -> None:
    _replace(file, _stage(file, file.content, cleanup))


def _stage(file: SourceFile, content: bytes, cleanup: contextlib.ExitStack) -> Path:
    target = file.path.resolve()
    with _writing(file):
        descriptor, name = tempfile.mkstemp(prefix=".graft-", dir=target.parent)
        cleanup.callback(Path(name).unlink, missing_ok=True)
        with open(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        # CI often runs as root in a container, on files that belong to someone else.
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(name, target.stat().st_uid, target.stat().st_gid)
        shutil.copymode(target, name)
    return Path(name)


def _replace(file: SourceFile, temporary: Path) -> None:
    with _writing(file):
        os.replace(temporary, file.path.resolve())


@contextlib.contextmanager
def _writing(file: SourceFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {shown_path(file.path)}: {error.strerror}") from None
