"""Zoos that are installed when a case needs them, and imported anew as a whole after each edit."""

import functools
import hashlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from conformance.oracle.imports import Imports, as_substitutes
from conformance.oracle.zoo import Zoo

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


class Packages(Zoo):
    """The zoo of a Library."""

    def __init__(self, peer, server, scratch, library):
        super().__init__(peer, server, scratch, library.patterns)
        if library.requirements:
            install(*library.requirements)
        self.packages = {pattern.partition("/")[0] for pattern in self.patterns}
        (scratch / "empty.py").write_text(EMPTY_MODULE)
        self.emptied = dict.fromkeys(library.emptied, scratch / "empty.py")
        self.unedited = Imports(self.owns, self.emptied)

    def owns(self, module):
        return module.partition(".")[0] in self.packages

    def imports_of(self, changed, folder):
        return Imports(self.owns, as_substitutes(folder, changed) | self.emptied)

    def judge(self, build, inputs):
        with self.unedited:
            return super().judge(build, inputs)


def zoos(peer, server, tmp_path_factory, libraries):
    """A function that gives the zoo of a library by name, and makes each one once."""

    @functools.cache
    def zoo_of(name):
        return Packages(peer, server, tmp_path_factory.mktemp(name), libraries[name])

    return zoo_of
