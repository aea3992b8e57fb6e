"""Reads a .gar that Graft compiled."""

from __future__ import annotations

import functools
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from . import interface
from .errors import BuildError

_MANIFEST = "graft/manifest.json"
_RUNTIME_SUFFIXES = (".pxd", ".pxi", ".h", ".cc", ".cpp")


@dataclass(frozen=True)
class Bundle:
    """`runtime` is the part that every bundle of one server has in common.

    `interface` is its program.json, which version 1 lacks.
    """

    module: str
    program: bytes
    runtime: dict[str, bytes]
    version: int
    interface: dict[str, Any] | None

    @classmethod
    @functools.lru_cache(maxsize=8)  # each query asks, and unpacking takes longer than a small one
    def read(cls, data: bytes) -> Bundle:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = [entry for entry in archive.infolist() if not entry.is_dir()]
                files = {entry.filename: archive.read(entry) for entry in members}
            version = json.loads(files[_MANIFEST])["host_interface"]
        except zipfile.BadZipFile as error:
            raise BuildError(f"this is not a bundle: {error}") from None
        except (KeyError, TypeError, ValueError):
            raise BuildError(f"this bundle was not made by Graft: no valid {_MANIFEST}") from None
        if version not in range(1, interface.VERSION + 1):
            raise BuildError(
                f"this bundle needs version {version} of the host interface, and this client "
                f"has version {interface.VERSION}: upgrade graft-client"
            )
        programs = [name[: -len(".pyx")] for name in files if name.endswith(".pyx")]
        if len(programs) != 1 or not programs[0].isidentifier():
            raise BuildError("a bundle must hold exactly one .pyx, named as a module")
        runtime = {name: text for name, text in sorted(files.items()) if _is_runtime(name)}
        try:
            described = json.loads(files["program.json"]) if version > 1 else None
        except (KeyError, ValueError):
            raise BuildError("this bundle was not made by Graft: no valid program.json") from None
        return cls(programs[0], files[f"{programs[0]}.pyx"], runtime, version, described)

    def unpack_runtime(self, folder: Path) -> None:
        for name, text in self.runtime.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text)


def _is_runtime(name: str) -> bool:
    path = PurePosixPath(name)
    return str(path.parent) in (".", "graft") and path.suffix in _RUNTIME_SUFFIXES
