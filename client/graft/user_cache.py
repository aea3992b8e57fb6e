"""Where the client keeps what it can make again."""

from __future__ import annotations

import os
from pathlib import Path


def user_cache() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft"
    return Path(os.environ.get("GRAFT_CACHE") or default).absolute()
