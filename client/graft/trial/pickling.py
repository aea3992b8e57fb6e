"""Sending `make` to another process, so that it builds from the source that runs there.

Classes go by name. A function that no module offers, such as a lambda, goes as its code.
"""

from __future__ import annotations

import builtins
import dis
import functools
import importlib.util
import io
import marshal
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from graft.errors import InputError
from graft.trial.job import File

# The model's Python may be older than the client's.
PROTOCOL = 4


def dumps(value: Any, files: Sequence[File]) -> bytes:
    stream = io.BytesIO()
    try:
        _Pickler(stream, files).dump(value)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"the model cannot be sent to a process of its own: {error}. "
            "Put that in a module, or name the model as 'MODULE:CALL'"
        ) from None
    return stream.getvalue()


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, files: Sequence[File]) -> None:
        super().__init__(stream, PROTOCOL)
        self._in_text = {
            name: file.module
            for file in files
            if file.path is None
            for name in re.findall(r"^(?:class|def) +(\w+)", file.old, re.MULTILINE)
        }

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return module_named, (value.__name__, getattr(value, "__file__", None))
        if not isinstance(value, (type, FunctionType)):
            return NotImplemented
        home, name = sys.modules.get(value.__module__), value.__qualname__
        is_offered = value.__module__ != "__main__" and _member(home, name) is value
        if is_offered:
            return NotImplemented
        if value.__name__ in self._in_text:
            return _imported, (self._in_text[value.__name__], None, value.__name__)
        if isinstance(value, FunctionType):
            return _by_value(value)
        if _member(home, name) is value and (file := getattr(home, "__file__", None)):
            return _imported, (Path(file).stem, file, name)
        if value.__module__ == "__main__":
            raise pickle.PicklingError(f"the class {name} is not in the rewritten source")
        return NotImplemented


def _member(module: Any, name: str) -> Any:
    return functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), module)


def _imported(module: str, file: str | None, name: str) -> Any:
    return _member(module_named(module, file), name)


def module_named(name: str, file: str | None = None) -> ModuleType:
    """From `file`, if the name leads to no module."""
    if file and name not in sys.modules and not importlib.util.find_spec(name.partition(".")[0]):
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return import_module(name)


def _by_value(function: FunctionType) -> Any:
    """What it refers to comes second, since that may be the function itself."""
    code = function.__code__
    names = {n: function.__globals__[n] for n in _globals_of(code) if n in function.__globals__}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    state = names, cells, function.__defaults__, function.__kwdefaults__
    return _blank, (marshal.dumps(code),), state, None, None, _complete


def _globals_of(code: CodeType) -> Iterator[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in loads)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_of(inner)


def _blank(marshalled: bytes) -> FunctionType:
    code = marshal.loads(marshalled)
    names = {"__builtins__": builtins, "__name__": "__main__"}
    return FunctionType(code, names, closure=tuple(CellType() for _ in code.co_freevars))


def _complete(function: FunctionType, state: Any) -> None:
    names, cells, function.__defaults__, function.__kwdefaults__ = state
    function.__globals__.update(names)
    for cell, value in zip(function.__closure__ or (), cells):
        cell.cell_contents = value
