"""A second set of modules under the same names, so that an edited package can be imported."""

import importlib.machinery
import importlib.util
import sys

from support.loading import write_files


def module_name(path):
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def as_substitutes(folder, files):
    """Writes the texts, and gives their files by module name."""
    write_files(folder, files)
    return {module_name(path): folder / path for path in files}


class Imports:
    """While it is entered, the modules that `owns` accepts are imported anew, and those among
    `substitutes` from those files. It keeps its modules for the next time."""

    def __init__(self, owns, substitutes):
        self.owns = owns
        self.substitutes = substitutes
        self.modules = {}

    def find_spec(self, name, path, *_):
        if name not in self.substitutes:
            return None
        folders = importlib.machinery.PathFinder.find_spec(name, path).submodule_search_locations
        return importlib.util.spec_from_file_location(
            name, self.substitutes[name], submodule_search_locations=folders
        )

    def exchange(self):
        held = {name: sys.modules.pop(name) for name in list(sys.modules) if self.owns(name)}
        sys.modules.update(self.modules)
        self.modules = held

    def __enter__(self):
        sys.meta_path.insert(0, self)
        self.exchange()

    def __exit__(self, *_):
        sys.meta_path.remove(self)
        self.exchange()


def named(path):
    """The class or function of that dotted name, from the modules that are in force now."""
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)
