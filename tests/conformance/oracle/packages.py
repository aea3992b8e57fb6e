"""Zoos that are installed when a case needs them, and imported anew as a whole after each edit."""

import functools
import hashlib
import importlib.machinery
import importlib.util
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from conformance.oracle.zoo import Zoo, rules_for

# A package still finds its modules. Any other module has a class of every name.
EMPTY_MODULE = """
def __getattr__(name):
    if "__path__" in globals() or name.startswith("__"):
        raise AttributeError(name)
    return object
"""


@dataclass(frozen=True)
class Library:
    """The files that `patterns` name, such as `timm/layers/*.py`, are sent.

    The modules named in `emptied` are not run: they import libraries that no model needs.
    """

    requirements: tuple
    patterns: list
    emptied: tuple = ()


def install(*requirements):
    """Into a folder of their own, without dependencies: the peer's pins stay as they are."""
    name = hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:12]
    folder = Path(sys.prefix).parent / "zoos" / name
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
        subprocess.run([*pip, "--target", unfinished, *requirements], check=True)
        unfinished.rename(folder)
    sys.path.append(str(folder))


class Imports:
    """While it is entered, the packages have modules of their own, some from other files."""

    def __init__(self, packages, substitutes, reply=None, files=None):
        self.packages = packages
        self.substitutes = substitutes
        self.reply = reply
        self.files = files
        self.modules = {}

    def find_spec(self, name, path, *_):
        if name not in self.substitutes:
            return None
        folders = importlib.machinery.PathFinder.find_spec(name, path).submodule_search_locations
        return importlib.util.spec_from_file_location(
            name, self.substitutes[name], submodule_search_locations=folders
        )

    def _exchange(self):
        owned = [name for name in sys.modules if name.partition(".")[0] in self.packages]
        held = {name: sys.modules.pop(name) for name in owned}
        sys.modules.update(self.modules)
        self.modules = held

    def __enter__(self):
        self._exchange()
        sys.meta_path.insert(0, self)

    def __exit__(self, *_):
        sys.meta_path.remove(self)
        self._exchange()


class Packages(Zoo):
    """The zoo of a Library."""

    def __init__(self, peer, server, scratch, library):
        super().__init__(peer, server, scratch, None, [])
        if library.requirements:
            install(*library.requirements)
        self.patterns = library.patterns
        self.packages = {pattern.partition("/")[0] for pattern in self.patterns}
        (scratch / "empty.py").write_text(EMPTY_MODULE)
        self.emptied = dict.fromkeys(library.emptied, scratch / "empty.py")
        self.unedited = Imports(self.packages, self.emptied)
        self.rewritten = functools.cache(self._rewrite)

    @functools.cached_property
    def sources(self):
        sources = {}
        for pattern in self.patterns:
            package = importlib.machinery.PathFinder.find_spec(pattern.partition("/")[0])
            root = Path(package.origin).parents[1]
            paths = sorted(root.glob(pattern))
            assert paths, pattern
            sources |= {str(path.relative_to(root)): path.read_text() for path in paths}
        return sources

    def _rewrite(self, edit):
        reply = self.server.rewrite(self.sources, rules=rules_for(self.peer, edit))
        substitutes = {}
        for path, text in reply["files"].items():
            written = self.scratch / edit / path
            written.parent.mkdir(parents=True, exist_ok=True)
            written.write_text(text)
            module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            substitutes[module] = written
        files = self.sources | reply["files"]
        return Imports(self.packages, substitutes | self.emptied, reply, files)

    def judge(self, build, inputs):
        with self.unedited:
            return super().judge(build, inputs)


def named(path):
    """The class or function of that dotted name, from the modules that are in force now."""
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)
