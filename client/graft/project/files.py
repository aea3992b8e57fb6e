"""A source file as it is on disk."""

from __future__ import annotations

import dataclasses
import functools
import io
import os
import tokenize
from pathlib import Path

from graft.diagnostics import Diagnostic
from graft.errors import InputError

UNREAD = ("unreadable-file", "invalid-utf8")
_UTF8 = ("utf-8", "utf-8-sig")


def shown_path(path: Path | str) -> str:
    """The path as the user would type it from the current folder."""
    return os.path.relpath(path).replace(os.sep, "/")


def names_a_file(source: object) -> bool:
    """Tells a path from source text, where an argument may be either."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    return "\n" not in source and (source.endswith(".py") or os.path.exists(source))


class UnreadableFile(InputError):
    """`warning` is for a run that goes on without the file."""

    def __init__(self, code: str, path: Path, line: int | None, message: str) -> None:
        self.warning = Diagnostic("warning", code, message, shown_path(path), line)
        super().__init__(f"{self.warning.place}: {message}")


@dataclasses.dataclass(frozen=True)
class SourceFile:
    path: Path
    content: bytes
    encoding: str

    @classmethod
    def read(cls, path: Path) -> SourceFile:
        # Its JSON is also a Python expression, in which no rule would ever find fault.
        if path.name.endswith(".ipynb"):
            raise InputError(f"{shown_path(path)} is a notebook, not a Python file")
        try:
            with open(path, "rb", buffering=0) as stream:
                content = stream.read()
            encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            if encoding not in _UTF8 or not content.isascii():
                content.decode(encoding)
            return cls(path, content, encoding)
        except OSError as error:
            message = f"cannot read the file: {error.strerror}"
            raise UnreadableFile("unreadable-file", path, None, message) from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            message = "the text is not UTF-8; save the file in that encoding"
            raise UnreadableFile("invalid-utf8", path, line, message) from None
        except (SyntaxError, LookupError, UnicodeError) as error:
            message = f"{error}; save the file as UTF-8"
            raise UnreadableFile("invalid-utf8", path, 1, message) from None

    @classmethod
    def of_text(cls, name: str, text: str) -> SourceFile:
        try:
            return cls(Path(name), str.encode(text), "utf-8")
        except (TypeError, UnicodeEncodeError):
            raise InputError(f"the source of {name!r} must be Unicode text") from None

    @property
    def text(self) -> str:
        """With the file's line ends, and without its byte order mark."""
        return self.content.decode(self.encoding)

    @property
    def utf8(self) -> bytes:
        """What the server is sent. A byte order mark stays, so that its diff fits the file."""
        return self.content if self.encoding in _UTF8 else self.text.encode()

    @functools.cached_property
    def _lines(self) -> dict[str, bytes]:
        """A character may have two forms in an encoding, and a line that stays keeps its own."""
        return {line.decode(self.encoding): line for line in io.BytesIO(self.content)}

    def encode(self, text: str) -> bytes:
        """The reverse of `utf8`."""
        if self.encoding in _UTF8:
            return text.encode()
        lines = io.StringIO(text, newline="\n")
        try:
            return b"".join(self._lines.get(line) or line.encode(self.encoding) for line in lines)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{shown_path(self.path)}: its encoding, {self.encoding}, "
                f"cannot hold the new text {error.object[error.start : error.end]!r}"
            ) from None
