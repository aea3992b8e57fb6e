"""Zoos that are some subpackages of an installed package, whose other modules stay loaded."""

import importlib
from pathlib import Path

from conformance.oracle.imports import Imports, as_substitutes
from conformance.oracle.zoo import Zoo


class Subpackages(Zoo):
    def __init__(self, peer, server, scratch, package, folders):
        super().__init__(peer, server, scratch, [f"{package}/{name}/**/*.py" for name in folders])
        self.package = package
        self.folders = folders
        self.bind()

    def owns(self, module):
        package, _, rest = module.partition(".")
        return package == self.package and rest.partition(".")[0] in self.folders

    def bind(self):
        """Makes the package's attributes the subpackages that are in force now, and gives those."""
        package = importlib.import_module(self.package)
        for name in self.folders:
            vars(package).pop(name, None)
        bound = {name: importlib.import_module(f"{self.package}.{name}") for name in self.folders}
        vars(package).update(bound)
        return bound.values()

    def imports_of(self, changed, folder):
        return _Imports(self, self.sources | changed, folder)


class _Imports(Imports):
    """Also exchanges what the modules leave in their package and in the framework."""

    def __init__(self, zoo, files, folder):
        super().__init__(zoo.owns, as_substitutes(folder, files))
        self.zoo = zoo
        self.folder = folder
        self.registered = {}

    def exchange(self):
        super().exchange()
        for index, registry in enumerate(self.zoo.peer.REGISTRIES):
            held = {
                key: registry.pop(key) for key in list(registry) if self.zoo.package in str(key)
            }
            registry.update(self.registered.get(index, {}))
            self.registered[index] = held

    def __enter__(self):
        super().__enter__()
        assert all(Path(each.__file__).is_relative_to(self.folder) for each in self.zoo.bind())

    def __exit__(self, *_):
        super().__exit__()
        self.zoo.bind()
