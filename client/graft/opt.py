"""Wrapping a live network in the classes that style `opt` added to its source.

Running a whole file again would repeat its side effects, and make new classes of which the
network is no instance. So only the added statements run, in a copy of each live module.
"""

from __future__ import annotations

import ast
import hashlib
import linecache
import sys
from collections.abc import Mapping
from types import CodeType, ModuleType
from typing import Any

from graft.errors import InputError
from graft.excerpts import namespace_of
from graft.networks import NOTEBOOK_FILE, file_of, own_classes


def apply_opt(network: Any, before: Mapping[str, str], after: Mapping[str, str]) -> Any:
    """`NetOpt(network)`, from all the files that were sent and those that changed."""
    cls, classes = type(network), own_classes(network)
    copies: dict[str, ModuleType] = {}
    for file, text in after.items():
        name = _live_module(file, classes) if len(before) > 1 else cls.__module__
        if name is not None:
            copies[name] = ModuleType(name)
            names = namespace_of(cls) if name == cls.__module__ else vars(sys.modules[name])
            vars(copies[name]).update(names)
            exec(_additions(file, before[file], text), vars(copies[name]))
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
