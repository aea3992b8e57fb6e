"""A change to a file: its new text, and its part of the server's diff."""

from __future__ import annotations

import dataclasses
import io
import os
import re
from collections.abc import Iterator

from graft.project.files import SourceFile, shown_path

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")


@dataclasses.dataclass(frozen=True)
class Change:
    """`hunks` are the lines of a unified diff, less the two that name the file."""

    file: SourceFile
    text: str
    hunks: list[str]

    @property
    def content(self) -> bytes:
        return self.file.encode(self.text)

    def diff(self) -> bytes:
        """A patch for `git apply` in the current folder, in the file's own encoding."""
        name = os.fsencode(shown_path(self.file.path))
        # Without the tab, `patch` would end the name at its first space.
        name += b"\t" if b" " in name else b""
        lines = (line[0].encode() + self.file.encode(line[1:]) for line in self.hunks)
        return b"--- a/%s\n+++ b/%s\n%s" % (name, name, b"".join(lines))

    def blocks(self) -> Iterator[tuple[int, int, str]]:
        """Each changed run of lines: its first and last line in the old text, and the new text."""
        line_count = max(len(io.BytesIO(self.file.content).readlines()), 1)
        first = following = 1
        added: list[str] = []
        for line in [*self.hunks, " "]:
            if line[0] == "-":
                following += 1
            elif line[0] == "+":
                added.append(line[1:].removeprefix("\ufeff"))
            elif line[0] != "\\":
                if added or following > first:
                    start = min(first, line_count)
                    yield start, max(start, following - 1), "".join(added)
                header = _HUNK.match(line)
                first = following = max(int(header[1]), 1) if header else following + 1
                added = []


def hunks_by_file(diff: str) -> Iterator[list[str]]:
    """A removed line may look like a file's header, so the lines of each hunk are counted."""
    lines = io.StringIO(diff, newline="\n")
    hunks: list[str] = []
    left = 0
    for line in lines:
        if not left and line.startswith("--- "):
            next(lines)
            if hunks:
                yield hunks
            hunks = []
            continue
        hunks.append(line)
        if header := _HUNK.match(line):
            left = int(header[2] or 1) + int(header[3] or 1)
        elif line[0] != "\\":
            left -= 2 if line[0] == " " else 1
    if hunks:
        yield hunks
