"""Turns a bundle into a shared library, with Cython and the C++ compiler.

An edit changes only the program. So the runtime is compiled once, into an object file and a
precompiled header, and Cython stays loaded in this process.
"""

from __future__ import annotations

import functools
import importlib.metadata
import importlib.util
import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from . import cache
from .bundle import Bundle
from .errors import BuildError

Progress = Callable[[str], object]

_FLAGS = (
    "-std=c++17",
    "-fPIC",
    "-pipe",
    "-pthread",
    "-w",
    "-fvisibility=hidden",
    "-ffp-contract=off",
    "-DNDEBUG",
    "-DGRAFT_EMBEDDED",
)
_LINK_FLAGS = ("-shared", *(("-undefined", "dynamic_lookup") if sys.platform == "darwin" else ()))
_PRELUDE = """\
#define PY_SSIZE_T_CLEAN
#include "graft/runtime.h"
#include "graft/frame.h"
#include <ios>
#include <new>
#include <stdexcept>
#include <typeinfo>
"""
_RUNTIMES_KEPT = 4
_LIBRARIES_KEPT = 256
_cython_lock = threading.Lock()


class Toolchain:
    def __init__(self, bundle: Bundle, optimize: bool, progress: Progress) -> None:
        self._bundle = bundle
        self._progress = progress
        compiler = tuple(shlex.split(os.environ.get("CXX") or "c++"))
        level = ["-O2"] if optimize else ["-O0", "-D_GLIBCXX_ASSERTIONS"]
        self._command = [*compiler, *_FLAGS, *level, *_python_includes()]
        files = (part for item in bundle.runtime.items() for part in item)
        self._runtime_key = cache.digest(
            _compiler_version(compiler), sys.version, _PRELUDE, *self._command, *files
        )
        self.key = cache.digest(self._runtime_key, _cython_version(), bundle.module, bundle.program)

    def library(self) -> tuple[Path, bool]:
        """Return the library's path, and whether it had to be built."""
        folder, built = cache.provide("libraries", self.key, self._make_library, _LIBRARIES_KEPT)
        return folder / "library.so", built

    def warm_up(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            self._translate(self._runtime(), Path(scratch))

    def _runtime(self) -> Path:
        return cache.provide("runtimes", self._runtime_key, self._make_runtime, _RUNTIMES_KEPT)[0]

    def _make_runtime(self, folder: Path) -> None:
        self._progress("compiling the runtime (first use only)")
        self._bundle.unpack_runtime(folder)
        (folder / "prelude.h").write_text(_PRELUDE)
        self._compile(folder, "-x", "c++-header", "prelude.h", "-o", "prelude.h.gch")
        self._compile(folder, "-include", "prelude.h", "-c", "graft/runtime.cc")

    def _make_library(self, folder: Path) -> None:
        runtime = self._runtime()
        self._progress("translating")
        with tempfile.TemporaryDirectory() as scratch:
            source = self._translate(runtime, Path(scratch))
            self._progress("compiling")
            inputs = ("-I.", "-include", "prelude.h", source, "runtime.o")
            self._compile(runtime, *inputs, *_LINK_FLAGS, "-o", folder / "library.so")

    def _translate(self, runtime: Path, scratch: Path) -> Path:
        source = scratch / f"{self._bundle.module}.pyx"
        source.write_bytes(self._bundle.program)
        with _cython_lock:
            from Cython.Compiler import Main, Options  # slow, and a cached build needs none of it

            options = Options.CompilationOptions(
                Options.default_options,
                language_level=3,
                cplus=True,
                include_path=[str(runtime)],
                use_listing_file=True,
                errors_to_stderr=False,
            )
            result = Main.compile_single(str(source), options, self._bundle.module)
        if result.num_errors:
            raise BuildError(f"Cython failed:\n{Path(result.listing_file).read_text()}")
        return Path(result.c_file)

    def _compile(self, folder: Path, *arguments: str | Path) -> None:
        command = [*self._command, *map(str, arguments)]
        run = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
        if run.returncode != 0:
            raise BuildError(f"the C++ compiler failed:\n{run.stderr}")


@functools.cache
def _compiler_version(compiler: tuple[str, ...]) -> bytes:
    try:
        return subprocess.run([*compiler, "--version"], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise BuildError(
            f"a C++ compiler is needed, and {shlex.join(compiler)} does not run: "
            "install g++, or name another in CXX"
        ) from None


@functools.cache
def _cython_version() -> str:
    try:
        version = importlib.metadata.version("Cython")
    except importlib.metadata.PackageNotFoundError:
        version = "0"
    if version.startswith("0"):
        raise BuildError("Cython 3 is needed: pip install 'graft-client[notebook]'")
    return version


def _python_includes() -> list[str]:
    """A system's Python comes without its headers, so the server's wheel brings them."""
    own = Path(sysconfig.get_path("include"))
    server = importlib.util.find_spec("graft_server")
    brought = (
        [Path(server.origin).parent / "include" / own.name] if server and server.origin else []
    )
    for folder in (own, *brought):
        if (folder / "Python.h").exists():
            return [f"-I{folder}"]
    raise BuildError(f"Python's headers are needed, and are not in {own}: install python3-dev")
