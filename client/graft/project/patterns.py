"""Patterns in the syntax of .gitignore, each relative to a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from graft.errors import InputError
from graft.project.folders import is_within, name_within


class Patterns:
    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._folder = folder
        self._spec = GitIgnoreSpec.from_lines(lines)

    @classmethod
    def of_option(cls, folder: str, words: Sequence[str]) -> Patterns:
        """For `exclude`, where a pattern that matches nothing is a mistake to mend."""
        lines = [re.sub(r"^(!?)\./", r"\1/", word) for word in words]
        for word, line in zip(words, lines):
            if not _is_sound(line):
                raise InputError(f"`exclude`: {word!r} is not a valid pattern")
        return cls(folder, lines)

    @classmethod
    def of_file(cls, folder: str, name: str) -> list[Patterns]:
        """None or one. Like Git, it passes over a line that is no valid pattern."""
        path = os.path.join(folder, name)
        if not os.path.isfile(path):
            return []
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as stream:
            return [cls(folder, filter(_is_sound, stream.read().splitlines()))]

    def verdict(self, path: str) -> bool | None:
        """Whether the file is matched, or None if no pattern has a word on it."""
        if not is_within(path, self._folder):
            return None
        return self._spec.check_file(name_within(path, self._folder)).include

    def folder_verdict(self, path: str) -> bool | None:
        """The last pattern decides. pathspec judges files, and gets `*` then `!*/` wrong here."""
        name = name_within(path, self._folder) + "/"
        for pattern in reversed(list(self._spec.patterns)):
            if pattern.include is not None and pattern.match_file(name):
                return pattern.include
        return None


def _is_sound(line: str) -> bool:
    try:
        Patterns("", [line])
    except (ValueError, re.error):
        return False
    return True
