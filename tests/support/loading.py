"""Imports rewritten text from real files, which the frameworks' compilers read."""

import importlib.util
import itertools
import sys

_numbers = itertools.count()


def _import(folder, name):
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))


def load_module(folder, text, package=""):
    """The text as a new module; inside `package`, if its relative imports need one."""
    name = f"loaded_{next(_numbers)}"
    path = folder / f"{name}.py"
    path.write_text(text)
    spec = importlib.util.spec_from_file_location(f"{package}.{name}".lstrip("."), path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_package(folder, files, module):
    """One module of the files of a package, which is imported under a new name."""
    name = f"loaded_{next(_numbers)}"
    for path, text in files.items():
        written = folder / name / path.partition("/")[2]
        written.parent.mkdir(parents=True, exist_ok=True)
        written.write_text(text)
    return _import(folder, f"{name}.{module}")
