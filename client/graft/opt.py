"""Wrapping a live network in the classes that style `opt` added to its source.

Running a whole file again would repeat its side effects, and make new classes of which the
network is no instance. So only the added statements run, in a copy of each live module.
"""

from __future__ import annotations

import ast
import dataclasses
import hashlib
import linecache
import sys
from collections.abc import Mapping
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

from graft.errors import InputError
from graft.excerpts import namespace_of
from graft.networks import NOTEBOOK_FILE, file_of, own_classes


@dataclasses.dataclass(frozen=True)
class _Edit:
    """What a rewrite did to the file of a live module."""

    module: str
    file: str
    before: str
    after: str


_copies: dict[_Edit, ModuleType] = {}


def apply_opt(network: Any, before: Mapping[str, str], after: Mapping[str, str]) -> Any:
    """`NetOpt(network)`, from all the files that were sent and those that changed."""
    cls, classes = type(network), own_classes(network)
    copies: dict[str, ModuleType] = {}
    for file, text in after.items():
        name = _live_module(file, classes) if len(before) > 1 else cls.__module__
        if name is not None:
            names = namespace_of(cls) if name == cls.__module__ else vars(sys.modules[name])
            copies[name] = _copy_module(_Edit(name, file, before[file], text), names)
    wrapper = getattr(copies.get(cls.__module__), f"{cls.__name__}Opt", None)
    if wrapper is None or not any(f"class {cls.__name__}Opt(" in text for text in after.values()):
        raise InputError(
            f"the rewrite made no {cls.__name__}Opt: the source must define {cls.__name__}, "
            "and the `class` option must not leave it out"
        )
    # The wrapper looks for the `opt` classes of the network's parts in their modules.
    live = {name: sys.modules[name] for name in copies if name in sys.modules}
    sys.modules.update({name: copies[name] for name in live})
    try:
        return wrapper(network)
    finally:
        sys.modules.update(live)


def _copy_module(edit: _Edit, names: Mapping[str, Any]) -> ModuleType:
    copy = _copies[edit] = ModuleType(edit.module)
    vars(copy).update(names)
    exec(_additions(edit.file, edit.before, edit.after), vars(copy))
    for name, value in vars(copy).items():
        if isinstance(value, type) and "_graft_opt" in vars(value) and names.get(name) is not value:
            _make_picklable(value, edit)
    return copy


def _make_picklable(cls: Any, edit: _Edit) -> None:
    """No module has the class, so a pickle carries the source that makes it."""

    def reduce(self: Any, protocol: int) -> Any:
        reduced = super(cls, self).__reduce_ex__(max(protocol, 2))
        return (_blank, (edit, cls.__name__), *reduced[2:]) if type(self) is cls else reduced

    cls.__reduce_ex__ = reduce


def _blank(edit: _Edit, name: str) -> Any:
    """Saved networks name this function and `_Edit`, so neither may move."""
    copy = _copies.get(edit) or _copy_module(edit, vars(import_module(edit.module)))
    cls = getattr(copy, name)
    return cls.__new__(cls)


def _live_module(file: str, classes: list[type]) -> str | None:
    """The module that a sent file is, if the network has a class from it."""
    dotted = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    if any(each.__module__ == dotted for each in classes):
        return dotted
    for each in classes:
        path = file_of(each)
        if path.as_posix().endswith(f"/{file}") if path else file == NOTEBOOK_FILE:
            return each.__module__
    return None


def _additions(file: str, before: str, after: str) -> CodeType:
    old = {ast.dump(statement) for statement in ast.parse(before).body}
    tree = ast.parse(after)
    tree.body = [statement for statement in tree.body if ast.dump(statement) not in old]
    # Tracebacks, TorchScript and MindSpore's graph mode read the source through linecache.
    filename = f"<graft {file} {hashlib.sha256(after.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = len(after), None, after.splitlines(keepends=True), filename
    return compile(tree, filename, "exec")
