"""Files as modules: what each import leads to, and the folder that a file's name starts from.

A module is known by its *stem*: its absolute path, less `.py` or `/__init__.py`. A file's *base*
is the folder above its outermost package, and its *root* is the folder that would be on
`sys.path`: the base, or one further up where a folder with no `__init__.py` is a package too.
"""

from __future__ import annotations

import collections
import functools
import os
from collections.abc import Iterator
from typing import NamedTuple

from graft.project import folders, imports
from graft.project.definitions import Definitions
from graft.project.discovery import Selection
from graft.project.folders import is_within, name_within

FRAMEWORKS = ("torch", "mindspore")
_SOURCE_FOLDERS = ("src", "lib", "python")


class Import(NamedTuple):
    """`listed` is the text after `from ... import`. `alias` is what a plain `import` binds."""

    stem: str
    root: str
    listed: bytes = b""
    alias: str = ""


def stem_of(file: str) -> str:
    folder, name = os.path.split(file)
    return folder if name == "__init__.py" else os.path.splitext(file)[0]


class Modules:
    """Each answer is kept, so this sees the disk as it was when first asked."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.content = functools.cache(_content)
        self.file_of = functools.cache(_file_of)
        self.imports_of = functools.cache(self._imports_of)
        self._library = functools.cache(folders.library_folder)
        self._base = functools.cache(self._base_of_folder)
        self._roots = functools.cache(self._possible_roots)
        self._find = functools.cache(self._find_absolute)
        self._root = functools.cache(self._root_of_base)

    def base_of(self, file: str) -> str:
        return self._base(os.path.dirname(file))

    def root_of(self, file: str) -> str:
        return self._root(self.base_of(file))

    def search_path(self, base: str) -> list[str]:
        """Where an absolute import of a file with this base is looked for, in order."""
        return [base] if self._library(base) else [*self._roots(base), *self._source_roots]

    def providers(self, stem: str, name: str | None) -> Iterator[str]:
        """A module's file, and those from which it gets `name`, unless they must not be sent."""
        pending, seen = [(stem, name)], set()
        while pending:
            stem, name = step = pending.pop()
            if step in seen:
                continue
            seen.add(step)
            if name:
                pending.append((os.path.join(stem, name), None))
            file = self.file_of(stem)
            if file and not self.selection.withholds(file):
                yield file
                pending += self._origins(file, name) if name else []

    def starred_providers(self, stem: str, name: str, seen: set[str]) -> list[str]:
        """The same, through `from MODULE import *`. It reads every module that is imported so."""
        file = self.file_of(stem)
        if not file or stem in seen or self.selection.withholds(file):
            return []
        seen.add(stem)
        found: list[str] = []
        for each in self.imports_of(file):
            inner = self.file_of(each.stem) if each.listed.strip() == b"*" else None
            if inner and self._binds(inner, name):
                found += self.providers(each.stem, name)
            elif inner and (deeper := self.starred_providers(each.stem, name, seen)):
                found += [inner, *deeper]
        return found

    def _binds(self, file: str, name: str) -> bool:
        content = self.content(file)
        if name.encode() not in content:
            return False
        return any(self._origins(file, name)) or name in Definitions(content).names

    def _origins(self, file: str, name: str) -> Iterator[tuple[str, str]]:
        for each in self.imports_of(file):
            if name.encode() in each.listed:
                for original, alias in imports.bindings(each.listed):
                    if alias == name:
                        yield each.stem, original

    def _base_of_folder(self, folder: str) -> str:
        return self._library(folder) or folders.package_base(folder)

    def _possible_roots(self, base: str) -> list[str]:
        top = base if self._library(base) else folders.project_top(base)
        above = folders.upwards(os.path.dirname(base))
        return [base, *(folder for folder in above if is_within(folder, top) and folder != base)]

    @functools.cached_property
    def _source_roots(self) -> list[str]:
        """Where the project keeps the packages that it installs, which any file can import."""
        inner = {os.path.dirname(file) for file in self.selection.files}
        around = {each for folder in inner for each in folders.upwards(folder)}
        tops = {folders.project_top(base) for base in map(self._base, inner)}
        roots = (os.path.join(top, name) for top in tops for name in _SOURCE_FOLDERS)
        return sorted(root for root in roots if root in around and not folders.is_package(root))

    def _imports_of(self, file: str) -> list[Import]:
        """Those that lead to the project's own modules, or to those of the file's own library."""
        content, folder = self.content(file), os.path.dirname(file)
        base = self._base(folder)
        own = name_within(file, base).partition("/")[0]
        found = []
        for module, listed in imports.from_imports(content):
            place = _relative(folder, module) if module[0] == "." else self._find(base, own, module)
            if place := place or self._find_beside(file, module):
                found.append(Import(*place, listed))
        for module, alias in imports.plain_imports(content):
            bound = alias.partition(".")[0]
            # `import a.b` binds all of `a`.
            for name in {module, bound} if alias == module else {module}:
                if place := self._find(base, own, name) or self._find_beside(file, name):
                    found.append(Import(*place, alias=bound))
        return found

    def _find_beside(self, file: str, module: str) -> tuple[str, str] | None:
        """A script that runs from inside a package imports its neighbours by their own names."""
        folder = os.path.dirname(file)
        stem = os.path.join(folder, *module.split("."))
        return (stem, folder) if f"{stem}.py" in self.selection.files else None

    def _find_absolute(self, base: str, own_package: str, module: str) -> tuple[str, str] | None:
        parts = module.split(".")
        # Beside an installed package stand all the others, the framework included.
        if parts[0] != own_package and (parts[0] in FRAMEWORKS or self._library(base)):
            return None
        places = [(os.path.join(root, *parts), root) for root in self.search_path(base)]
        regular = [place for place in places if self.file_of(place[0])]
        return next(iter(regular or (place for place in places if os.path.isdir(place[0]))), None)

    def _root_of_base(self, base: str) -> str:
        roots = self._roots(base)
        if len(roots) == 1:
            return base
        made, received = self._votes
        usual = max(roots, key=lambda root: made[base, root] + received[base, root])
        if base in self._source_roots:
            return usual
        # The server finds a module by its short name from nearby, but by no name that is longer.
        return min([usual, *(root for root in roots if received[base, root])], key=len)

    @functools.cached_property
    def _votes(self) -> tuple[collections.Counter[tuple[str, str]], ...]:
        """How many imports go through each root: by the importer's base, and by the module's."""
        made: collections.Counter[tuple[str, str]] = collections.Counter()
        received: collections.Counter[tuple[str, str]] = collections.Counter()
        for file in self.selection.files:
            base = self.base_of(file)
            for each in self.imports_of(file):
                reached = self.file_of(each.stem)
                made[base, each.root] += 1
                received[self.base_of(reached) if reached else each.stem, each.root] += 1
        return made, received


def _content(file: str) -> bytes:
    """A file that cannot be read imports nothing."""
    try:
        with open(file, "rb", buffering=0) as stream:
            return stream.read()
    except OSError:
        return b""


def _file_of(stem: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(stem, "__init__.py"), f"{stem}.py")), None)


@functools.lru_cache(maxsize=1024)
def _relative(folder: str, module: str) -> tuple[str, str]:
    """The stem, and the lowest root from which it could be imported so."""
    name = module.lstrip(".")
    for _ in range(len(module) - len(name) - 1):
        folder = os.path.dirname(folder)
    stem = folder + os.sep + name.replace(".", os.sep) if name else folder
    return stem, os.path.dirname(folder)
