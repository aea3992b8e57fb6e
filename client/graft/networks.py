"""Live networks: finding the source of their classes, and wrapping them in `opt` classes."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import hashlib
import linecache
import sys
from collections.abc import Iterable, Mapping
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from graft.capture import Capture, is_standard
from graft.errors import InputError
from graft.excerpts import Listing, find_definition, namespace_of, values_of
from graft.project.modules import FRAMEWORKS, gather

NOTEBOOK_FILE = "notebook.py"


@dataclasses.dataclass
class Sources:
    """The files of a request. `listing` tells where the lines of NOTEBOOK_FILE came from."""

    texts: dict[str, str]
    context: list[str] = dataclasses.field(default_factory=list)
    listing: Listing | None = None

    @classmethod
    def from_paths(cls, paths: Iterable[Path]) -> Sources:
        submissions = gather(paths)
        if len(submissions) > 1:
            raise InputError("these files hold several modules of one name; rewrite them apart")
        if not submissions:
            return cls({})
        return cls(submissions[0].texts, submissions[0].context)

    @classmethod
    def from_network(cls, network: Any) -> Sources:
        """The source of a network's class, its bases, and the classes of its parts."""
        classes = _own_classes(network)
        if not classes:
            raise InputError(f"{_class_of(network).__name__} has no source of its own to rewrite")
        files = {each: _file_of(each) for each in classes}
        sources = cls.from_paths(sorted({path for path in files.values() if path}))
        if in_cells := [each for each, path in files.items() if path is None]:
            sources.listing = _capture(in_cells)
            sources.texts[NOTEBOOK_FILE] = sources.listing.text
        return sources


def _class_of(network: Any) -> type:
    return network if isinstance(network, type) else type(network)


def _own_classes(network: Any) -> list[type]:
    parts = [network]
    if not isinstance(network, type):
        if hasattr(network, "cells_and_names"):
            parts += [cell for _, cell in network.cells_and_names()]
        elif hasattr(network, "modules"):
            parts += network.modules()
    classes = dict.fromkeys(base for part in parts for base in _class_of(part).__mro__)
    return [
        each
        for each in classes
        if each.__module__.partition(".")[0] not in FRAMEWORKS and not is_standard(each)
    ]


def _file_of(cls: type) -> Path | None:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(file).absolute() if file and file.endswith(".py") else None


def _capture(classes: list[type]) -> Listing:
    first, *others = classes
    excerpt = find_definition(first)
    if excerpt is None:
        raise InputError(f"the source of {first.__name__} cannot be found; pass it as text")
    used = values_of(excerpt.free_names() - {first.__name__}, namespace_of(first))
    capture = Capture(lambda each: each.__module__ == first.__module__, strict=False)
    parts = {each.__name__: each for each in others}
    return capture.module(excerpt, used, parts, keep_line_numbers=False)


def apply_opt(network: Any, before: Mapping[str, str], after: Mapping[str, str]) -> Any:
    """`NetOpt(network)`, from the files before and after an `opt` rewrite."""
    cls = type(network)
    overlays = _Overlays(cls, before, after)
    name = f"{cls.__name__}Opt"
    # The class's own module is asked first, in case another has a class of that name.
    for file in sorted(after, key=lambda file: _module_name(file) != cls.__module__):
        if f"class {name}(" in after[file]:
            return getattr(overlays.load(file), name)(network)
    raise InputError(
        f"the rewrite made no {name}: the source must define {cls.__name__}, "
        "and the `class` option must not leave it out"
    )


def _module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class _Overlays:
    """Copies of the live modules, with the statements that the rewrite added run in them.

    Running a whole file again would repeat its side effects, and make new classes of which the
    live network is no instance.
    """

    def __init__(self, cls: type, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        self._cls, self._before, self._after = cls, before, after
        self._files = {_module_name(file): file for file in after}
        self._loaded: dict[str, ModuleType] = {}

    def load(self, file: str) -> ModuleType:
        if file not in self._loaded:
            name = _module_name(file)
            module = self._loaded[file] = ModuleType(name)
            is_live = name in sys.modules and (
                len(self._before) > 1 or name == self._cls.__module__
            )
            vars(module).update(vars(sys.modules[name]) if is_live else namespace_of(self._cls))
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            exec(self._additions(file), vars(module))
        return self._loaded[file]

    def _additions(self, file: str) -> Any:
        old = {ast.dump(statement) for statement in ast.parse(self._before[file]).body}
        text = self._after[file]
        tree = ast.parse(text)
        tree.body = [statement for statement in tree.body if ast.dump(statement) not in old]
        # Tracebacks, TorchScript and MindSpore's graph mode read the source through linecache.
        filename = f"<graft {file} {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
        linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
        return compile(tree, filename, "exec")

    def _import(
        self, name: str, scope: Any = None, _: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        full = resolve_name("." * level + name, scope["__package__"]) if level else name
        if names and full in self._files:
            return self.load(self._files[full])
        return __import__(name, scope, None, names, level)
