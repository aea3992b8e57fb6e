"""A source file as it is on disk, and a change to its text."""

from __future__ import annotations

import dataclasses
import difflib
import io
import os
import tokenize
from collections.abc import Iterator
from pathlib import Path

from graft.errors import InputError


def shown_path(path: Path) -> str:
    """The path as the user would type it from the current folder."""
    return Path(os.path.relpath(path)).as_posix()


def names_a_file(source: object) -> bool:
    """Tells a path from source text, where an argument may be either."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    return "\n" not in source and (source.endswith(".py") or os.path.exists(source))


@dataclasses.dataclass(frozen=True)
class SourceFile:
    """`text` keeps the file's line ends; a byte order mark belongs to `encoding`."""

    path: Path
    content: bytes
    encoding: str
    text: str

    @classmethod
    def read(cls, path: Path) -> SourceFile:
        # Its JSON is also a Python expression, in which no rule would ever find fault.
        if path.suffix == ".ipynb":
            raise InputError(f"{shown_path(path)} is a notebook, not a Python file")
        try:
            content = path.read_bytes()
            encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            return cls(path, content, encoding, content.decode(encoding))
        except OSError as error:
            raise InputError(f"cannot read {shown_path(path)}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            raise InputError.not_utf8(shown_path(path), error) from None
        except (SyntaxError, LookupError) as error:
            raise InputError(f"{shown_path(path)}:1: {error}; save the file as UTF-8") from None


@dataclasses.dataclass(frozen=True)
class Change:
    file: SourceFile
    text: str

    @property
    def content(self) -> bytes:
        try:
            return self.text.encode(self.file.encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{shown_path(self.file.path)}: its encoding, {self.file.encoding}, "
                f"cannot hold the new text {error.object[error.start : error.end]!r}"
            ) from None

    def diff(self) -> bytes:
        """A patch for `git apply` in the current folder, in the file's own encoding."""
        name = os.fsencode(shown_path(self.file.path))
        # Without the tab, `patch` would end the name at its first space.
        name += b"\t" if b" " in name else b""
        old, new = self._lines()
        return b"".join(
            line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
            for line in difflib.diff_bytes(
                difflib.unified_diff, old, new, b"a/" + name, b"b/" + name
            )
        )

    def blocks(self) -> Iterator[tuple[int, int, str]]:
        """Each changed run of lines: its first and last line in the old text, and the new text."""
        old, new = self._lines()
        for tag, start, end, new_start, new_end in difflib.SequenceMatcher(
            None, old, new
        ).get_opcodes():
            if tag != "equal":
                first = max(min(start + 1, len(old)), 1)
                text = b"".join(new[new_start:new_end]).decode(self.file.encoding)
                yield first, max(first, end), text

    def _lines(self) -> tuple[list[bytes], list[bytes]]:
        return io.BytesIO(self.file.content).readlines(), io.BytesIO(self.content).readlines()
