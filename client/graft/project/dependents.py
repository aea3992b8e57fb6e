"""The files of a project that an edit of some others could break, or that decide such an edit.

A name *leads to* a target if the target defines it, or if it is imported or made from a name that
does: a subclass, a class that holds one, a function that builds one. A file that mentions such a
name is a *user*. A file that only imports it, as an `__init__.py` does, passes it on.
"""

from __future__ import annotations

import collections
import functools
import os
import re
from collections.abc import Collection, Iterator

from graft.project import imports
from graft.project.definitions import Definitions, words
from graft.project.folders import upwards
from graft.project.modules import Import, Modules, stem_of


def dependents(modules: Modules, targets: Collection[str]) -> set[str]:
    """The users of the targets, and the files through which they import them."""
    if modules.selection.files.issubset(targets):
        return set()
    return _Spread(modules, targets).run().difference(targets)


class _Spread:
    """Carries the names that lead to a target from each module to those that import it."""

    def __init__(self, modules: Modules, targets: Collection[str]) -> None:
        self._modules = modules
        self._targets = set(targets)
        self._target_stems = set(map(stem_of, targets))
        self._users = set(targets)
        self._known: dict[str, set[str]] = collections.defaultdict(set)  # by stem
        self._fresh: dict[str, set[str]] = {}  # those that its importers have yet to hear of
        self._sources: dict[str, set[str]] = collections.defaultdict(set)  # stems, by importer
        self._bindings = functools.cache(imports.bindings)
        self._definitions = functools.cache(lambda file: Definitions(modules.content(file)))
        self._holders = functools.cache(lambda stem: list(self._find_holders(stem)))
        self._attributes = functools.cache(self._find_attributes)
        self._importers: dict[str, list[tuple[str, Import]]] = collections.defaultdict(list)
        self._starred = functools.cache(self._find_starred)
        self._is_seen = functools.cache(self._has_importers)
        for file in modules.selection.files:
            for each in modules.imports_of(file):
                if file not in self._targets or each.stem not in self._target_stems:
                    self._importers[each.stem].append((file, each))

    def run(self) -> set[str]:
        self._fresh = {stem: set() for stem in self._target_stems}
        while self._fresh:
            fresh, self._fresh = self._fresh, {}
            for stem, names in fresh.items():
                self._tell_importers(stem, names)
                self._tell_holders(stem, names)
        return self._with_sources()

    def _tell_importers(self, stem: str, names: set[str]) -> None:
        """Those of `from MODULE import NAME`. Any name counts if the module is a target."""
        is_target = stem in self._target_stems
        for file, each in self._importers.get(stem, ()):
            for name, alias in self._bindings(each.listed):
                if name == "*":
                    self._sources[file].add(stem)
                    self._import(file, names | self._starred(stem) if is_target else names, True)
                elif name in names or is_target:
                    self._sources[file].add(stem)
                    self._import(file, {alias}, False)

    def _find_starred(self, stem: str) -> set[str]:
        """What a target defines, or takes from other targets. Only a `*` needs this scan."""
        names: set[str] = set()
        stems = [stem]
        for file in filter(None, map(self._modules.file_of, stems)):
            names |= self._definitions(file).names
            for each in self._modules.imports_of(file):
                taken = dict(self._bindings(each.listed)) if each.stem in self._target_stems else {}
                if taken.pop("*", None) and each.stem not in stems:
                    stems.append(each.stem)
                names.update(taken.values())
        return names

    def _import(self, file: str, names: set[str], by_star: bool) -> None:
        self._offer(stem_of(file), names)
        content = self._modules.content(file)
        if file in self._targets:
            return
        if by_star:
            self._use(file, names & words(content))
        else:
            self._use(file, {name for name in names if content.count(name.encode()) > 1})

    def _tell_holders(self, stem: str, names: set[str]) -> None:
        """Those that hold the module itself, or a package above it, as after `import pkg`."""
        is_target, last = stem in self._target_stems, os.path.basename(stem)
        for held in upwards(stem):
            for file, alias in self._holders(held):
                attributes = self._attributes(file, alias)
                if held == stem and os.path.join(stem_of(file), alias) != stem:
                    self._offer(stem_of(file), {alias})
                is_reached = held == stem or last in attributes
                used = attributes if is_target and is_reached else names & attributes
                if used or (held == stem and (is_target or "*" in attributes)):
                    self._sources[file] |= {stem, held}
                    self._users.add(file)
                    self._use(file, used)

    def _use(self, file: str, names: set[str]) -> None:
        if names and file not in self._targets:
            self._users.add(file)
            if self._is_seen(stem_of(file)):
                self._offer(stem_of(file), self._definitions(file).made_from(names))

    def _offer(self, stem: str, names: set[str]) -> None:
        if names := names - self._known[stem]:
            self._known[stem] |= names
            self._fresh.setdefault(stem, set()).update(names)

    def _has_importers(self, stem: str) -> bool:
        """Whether another file can get at its names. Most cannot, and need no scan."""
        if stem in self._importers or self._holders(stem):
            return True
        name = os.path.basename(stem)
        holders = (holder for held in upwards(stem) for holder in self._holders(held))
        return any(name in self._attributes(*holder) for holder in holders)

    def _find_holders(self, stem: str) -> Iterator[tuple[str, str]]:
        """Each file that binds this module to a name, and the name."""
        yield from (
            (file, each.alias) for file, each in self._importers.get(stem, ()) if each.alias
        )
        package, last = os.path.split(stem)
        for file, each in self._importers.get(package, ()):
            yield from (
                (file, alias) for name, alias in self._bindings(each.listed) if name == last
            )

    def _find_attributes(self, file: str, module: str) -> set[str]:
        """The names in each `module.a.b`. "*" stands for a look-up by a computed name."""
        content, name = self._modules.content(file), re.escape(module.encode())
        found = words(b"".join(re.findall(rb"%s((?:\s*\.\s*[\w\x80-\xff]+)+)" % name, content)))
        is_computed = "__dict__" in found or re.search(
            rb"(?:getattr|vars)\(\s*%s\b" % name, content
        )
        return found | {"*"} if is_computed else found

    def _with_sources(self) -> set[str]:
        found, pending = set(self._users), list(self._users)
        while pending:
            for stem in self._sources[pending.pop()]:
                file = self._modules.file_of(stem)
                if file in self._modules.selection.files and file not in found:
                    found.add(file)
                    pending.append(file)
        return found
