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


def write_files(folder, files):
    """`files` has texts or bytes by path. Line ends are kept."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def load_package(folder, files, module):
    """One module of the files of a package, which is imported under a new name."""
    name = f"loaded_{next(_numbers)}"
    write_files(folder / name, {path.partition("/")[2]: text for path, text in files.items()})
    return _import(folder, f"{name}.{module}")
