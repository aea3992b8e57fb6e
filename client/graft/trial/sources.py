"""Importing the files of a rewrite from memory, so that nothing is written before the verdict."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import linecache
import os
import re
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType
from typing import Any

from graft.diagnostics import split_lines
from graft.live.calls import Calls
from graft.trial.job import File

_ACCEPTS = re.compile(r"#\s*graft:\s*ignore\[")


class Sources:
    """Takes over the process's imports. With `calls`, the files are instrumented.

    `imported` has the files that have run, by the path that their code has.
    """

    def __init__(self, files: Sequence[File], is_new: bool, calls: Calls | None = None) -> None:
        self.imported: dict[str, File] = {}
        self.names: dict[str, str] = {}
        self.calls = calls
        self._is_new = is_new
        self._files = {each.path or _path_of_text(each): each for each in files}
        self._texts = {each.module: each for each in files if each.path is None}
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            file = self._files.get(loader.path) or self._files.get(os.path.realpath(loader.path))
            return self._compile(file, loader.path) if file else plain(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]
        sys.meta_path.insert(0, self)
        vars(builtins).update(calls.globals if calls else {})

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        """Finds the modules that are only text, and the packages above them."""
        is_package = any(each.startswith(f"{name}.") for each in self._texts)
        if name not in self._texts:
            return ModuleSpec(name, None, is_package=True) if is_package else None
        path = _path_of_text(self._texts[name])
        inside: list[str] | None = [] if is_package or "__init__" in path else None
        return importlib.util.spec_from_file_location(
            name, path, loader=SourceFileLoader(name, path), submodule_search_locations=inside
        )

    def _compile(self, file: File, path: str) -> CodeType:
        text = (file.new if self._is_new else file.old).removeprefix("\ufeff")
        self.imported[path], self.names[path] = file, file.name
        # Tracebacks, TorchScript and MindSpore's graph mode read the source through linecache.
        linecache.cache[path] = len(text), None, [f"{each}\n" for each in split_lines(text)], path
        if not self.calls:
            return compile(text, path, "exec", dont_inherit=True)
        kept = set(split_lines(file.new))
        lines = enumerate(split_lines(text), 1)
        left = {number for number, line in lines if _ACCEPTS.search(line) and line in kept}
        return self.calls.compile(ast.parse(text, path), path, left_lines=left)

    def accepts(self, path: str, line: int) -> bool:
        """Whether the line has a `# graft: ignore[...]`."""
        return path in self.imported and bool(_ACCEPTS.search(linecache.getline(path, line)))

    def place(self, path: str, line: int | None) -> dict[str, Any]:
        """The fields of a diagnostic."""
        file = self.imported.get(path)
        is_there = os.path.exists(path)
        shown = os.path.relpath(path) if is_there else file.name if file else path
        text = linecache.getline(path, line or 0).rstrip("\n")
        return {"file": shown, "line": line, "source_line": text or None}

    def place_of(self, error: BaseException) -> dict[str, Any]:
        """The innermost line of the rewrite's files that the error passed through."""
        frames = traceback.extract_tb(error.__traceback__)
        ours = [each for each in frames if each.filename in self.imported]
        return self.place(ours[-1].filename, ours[-1].lineno) if ours else {}


def _path_of_text(file: File) -> str:
    return os.path.join(os.sep, "<graft>", file.name)
