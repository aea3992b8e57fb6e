"""Naming files as modules, and adding the files that they import.

The server derives a module's name from its path, so each file is sent under its path from
the folder that would be on `sys.path`.
"""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from graft.errors import InputError
from graft.project.discovery import project_root
from graft.project.files import SourceFile

FRAMEWORKS = ("torch", "mindspore")

# Not `ast`: the server may parse newer syntax than this interpreter does, and an import found
# in a string only costs one more file to send.
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\r\n#])*)",
    re.MULTILINE,
)
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)*")


@dataclasses.dataclass
class Submission:
    """The files of one request by the name that is sent; `targets` are those that may change."""

    files: dict[str, SourceFile] = dataclasses.field(default_factory=dict)
    targets: set[str] = dataclasses.field(default_factory=set)

    @property
    def texts(self) -> dict[str, str]:
        return {name: file.text for name, file in sorted(self.files.items())}

    @property
    def context(self) -> list[str]:
        return sorted(self.files.keys() - self.targets)

    def absorb(self, other: Submission) -> bool:
        """Takes in the other's files, unless a name or a file would then stand twice."""
        names = {file.path: name for name, file in self.files.items()}
        for name, file in other.files.items():
            if self.files.get(name, file).path != file.path or names.get(file.path, name) != name:
                return False
        self.files.update(other.files)
        self.targets |= other.targets
        return True


def gather(paths: Iterable[Path]) -> list[Submission]:
    """One submission, or several where separate folders hold modules of the same name."""
    by_base: dict[Path, list[SourceFile]] = {}
    for path in paths:
        by_base.setdefault(_package_base(path), []).append(SourceFile.read(path))
    by_root: dict[Path, list[SourceFile]] = {}
    for base, files in by_base.items():
        by_root.setdefault(_import_root(base, files), []).extend(files)
    submissions: list[Submission] = []
    for root, files in by_root.items():
        group = _with_imports(root, files)
        if not any(submission.absorb(group) for submission in submissions):
            submissions.append(group)
    return submissions


def _package_base(path: Path) -> Path:
    """The folder above the file's outermost package, or the file's own if it is in none."""
    top, base = project_root(path.parent), path.parent
    for folder in path.parents:
        if (folder / "__init__.py").is_file() and folder.name.isidentifier():
            base = folder.parent
        elif top.is_relative_to(folder):
            break
    return base


def _import_root(base: Path, files: Sequence[SourceFile]) -> Path:
    """A folder with no `__init__.py` may still be a package: the imports tell."""
    top = project_root(base)
    candidates = [base, *(folder for folder in base.parents if folder.is_relative_to(top))]
    if len(candidates) == 1:
        return base
    return max(candidates, key=lambda root: sum(len(_imported(root, file)) for file in files))


def _with_imports(root: Path, targets: Sequence[SourceFile]) -> Submission:
    files = {file.path: file for file in targets}
    pending = list(targets)
    while pending:
        for path in sorted(_imported(root, pending.pop()).difference(files)):
            # A file that cannot be read is like any other code that is not submitted.
            with contextlib.suppress(InputError):
                files[path] = SourceFile.read(path)
                pending.append(files[path])
    return Submission(
        {path.relative_to(root).as_posix(): file for path, file in files.items()},
        {file.path.relative_to(root).as_posix() for file in targets},
    )


def _imported(root: Path, file: SourceFile) -> set[Path]:
    # Beside an installed package stand all the others, the framework included.
    is_installed = root.name in ("site-packages", "dist-packages")
    own_package = file.path.relative_to(root).parts[0]
    found = set()
    for module in set(_imported_modules(root, file)):
        if module[0] != own_package and (is_installed or module[0] in FRAMEWORKS):
            continue
        stem = root.joinpath(*module)
        for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if path.is_file():
                found.add(path)
                break
    return found


def _imported_modules(root: Path, file: SourceFile) -> Iterator[tuple[str, ...]]:
    package = file.path.parent.relative_to(root).parts
    for dots, module, names in _IMPORT.findall(file.text):
        if len(dots) > len(package):
            continue
        origin = package[: len(package) - len(dots) + 1] if dots else ()
        origin += tuple(filter(None, module.split(".")))
        if origin:
            yield origin
        for name in _DOTTED_NAME.findall(names):
            yield (*origin, *name.split("."))
