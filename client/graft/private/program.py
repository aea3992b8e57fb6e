"""Which graftd this client would start, and with which settings."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

# The server's variables that a user may set, with our defaults. The others could open it to
# the network, or are meant for a server that a team shares.
_SETTINGS = {
    "GRAFT_CACHE_SIZE": "",
    "GRAFT_IDLE_TIMEOUT": "10m",
    "GRAFT_JOB_MEMORY": "",
    "GRAFT_JOB_TIMEOUT": "",
    "GRAFT_MAX_BODY_SIZE": "",
    "GRAFT_MAX_FILE_SIZE": "",
    "GRAFT_MAX_FILES": "",
    "GRAFT_UPLOAD_MEMORY": "",
    "GRAFT_WORKERS": "2",
}


@dataclass(frozen=True)
class Program:
    command: list[str]
    files: list[Path]  # those that an upgrade replaces

    @staticmethod
    def find() -> Program | None:
        """That of the package graft-server, or else the one on PATH."""
        if sys.platform != "linux":
            return None
        if importlib.util.find_spec("graft_server"):
            package = importlib.import_module("graft_server")
            return Program(package.COMMAND, [Path(sys.executable), Path(package.LIBRARY)])
        found = shutil.which("graftd")
        return Program([os.path.abspath(found)], [Path(found)]) if found else None

    @property
    def environment(self) -> dict[str, str]:
        """It outlives this process, so it gets no secret of this one's."""
        defaults = {**_SETTINGS, "LD_LIBRARY_PATH": "", "PATH": ""}
        values = {name: os.environ.get(name) or default for name, default in defaults.items()}
        return {name: value for name, value in values.items() if value}

    @property
    def version(self) -> str:
        """Differs for another build, Python or setting. Asking the program would cost a start."""
        files = [(str(each.resolve()), each.stat().st_mtime_ns) for each in self.files]
        return json.dumps([files, [self.environment.get(name) for name in _SETTINGS]])
