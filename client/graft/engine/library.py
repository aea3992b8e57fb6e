"""Loads copies of a built library. Its variables are one fragment's state, so each has one."""

from __future__ import annotations

import ctypes
import importlib.machinery
import importlib.util
import sys
import uuid

from . import cache, interface
from .errors import BuildError


class Library:
    def __init__(self, module: str, image: bytes, version: int) -> None:
        # Not in the temporary folder, which often forbids running code.
        path = cache.cache_root() / f"{uuid.uuid4().hex}.so"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(image)
            self._module = _import(module, str(path))
            functions = ctypes.PyDLL(str(path))
        except (ImportError, OSError) as error:
            raise BuildError(f"the built library does not load: {error}") from None
        finally:
            path.unlink(missing_ok=True)
        self.start = functions.graft_start
        self.round = functions.graft_round
        self.finish = functions.graft_finish
        self.start.restype = self.finish.restype = None
        if version == 1:
            self.outcome = self.failure = functions.graft_outcome
            self.outcome.restype = ctypes.POINTER(interface.Outcome)
            return
        self.activity = functions.graft_activity
        self.failure = functions.graft_failure
        self.result = functions.graft_result
        self.activity.restype = ctypes.POINTER(interface.Activity)
        self.failure.restype = ctypes.POINTER(interface.Failure)
        self.result.restype = ctypes.POINTER(interface.Result)


def _import(name: str, path: str) -> object:
    loader = importlib.machinery.ExtensionFileLoader(name, path)
    module = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(name, loader, origin=path)
    )
    loader.exec_module(module)
    if sys.modules.get(name) is module:  # Cython puts it there
        del sys.modules[name]
    return module
