"""Folders of build products on disk, named by a hash and shared between processes."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from graft.user_cache import user_cache

from .errors import BuildError

_FORMAT = "engine-1"
_DONE = "done"
# An entry that was used this recently may be in use now, and is never evicted.
_GRACE_SECONDS = 3600


def cache_root() -> Path:
    return user_cache() / _FORMAT


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return hashed.hexdigest()[:32]


def provide(kind: str, key: str, make: Callable[[Path], None], keep: int) -> tuple[Path, bool]:
    """Return an entry's folder, and whether `make` had to fill it. About `keep` entries stay."""
    entry = cache_root() / kind / key
    try:
        entry.mkdir(parents=True, exist_ok=True)
        with (entry / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            os.utime(entry)
            if (entry / _DONE).exists():
                return entry, False
            make(entry)
            (entry / _DONE).touch()
    except OSError as error:
        raise BuildError(f"cannot use the build cache; GRAFT_CACHE can move it: {error}") from None
    _evict(entry.parent, keep)
    return entry, True


def _evict(folder: Path, keep: int) -> None:
    try:
        entries = sorted((entry.stat().st_mtime, entry) for entry in folder.iterdir())
        for used, entry in entries[:-keep]:
            if time.time() - used > _GRACE_SECONDS:
                (entry / _DONE).unlink(missing_ok=True)
                shutil.rmtree(entry)
    except FileNotFoundError:
        pass  # another process is evicting
