"""Which of a module's names are made from which others, by a lexical scan of its statements."""

from __future__ import annotations

import functools
import keyword
import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

_NAME = rb"[\w\x80-\xff]+"
_WORD = re.compile(_NAME)
_STRING_OR_COMMENT = re.compile(
    rb'#[^\r\n]*|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
    rb"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''|'[^'\\\n]*(?:\\.[^'\\\n]*)*'",
    re.DOTALL,
)
_IMPORT = re.compile(rb"from [\w. ]+ import *(?:\([^()]*\)|[^\r\n;]*)")
_DEFINITION = re.compile(rb"(?:@.*?\n[ \t]*)?(class|def|async +def) +(%s)" % _NAME, re.DOTALL)
_BODY = re.compile(rb":\s*?\n([ \t]+)(?=\S)")
# The first name of any line may be changed in place, as by `TABLE.update(...)`.
_ASSIGNED = re.compile(
    rb"[\n:;][ \t]*(?:(?:class|def|async +def) +)?(%s(?:(?: *= *|, *)%s(?= *[=,]))*)"
    % (_NAME, _NAME)
)
_NEVER_NAMES = {*keyword.kwlist, "self"}
_CONSTRUCTORS = {"__init__", "__new__", "__post_init__"}


class _Statement(NamedTuple):
    defined: set[str]
    used: set[str]


class Definitions:
    """A class is made from its bases and from what its constructor uses, not from all its methods:
    by those, nearly everything in a large project would be made from everything else.
    """

    def __init__(self, content: bytes) -> None:
        code = _STRING_OR_COMMENT.sub(b"", content.removeprefix(b"\xef\xbb\xbf"))
        code = _IMPORT.sub(b"", code).replace(b"\\\r\n", b"").replace(b"\\\n", b"")
        self._texts = list(_split(code, b""))

    @functools.cached_property
    def names(self) -> set[str]:
        return _union(map(_defined, self._texts))

    @functools.cached_property
    def _statements(self) -> list[_Statement]:
        return [_Statement(_defined(text), _used(text)) for text in self._texts]

    def made_from(self, names: Set[str]) -> set[str]:
        """The names that are made from any of these, or from one that is."""
        found: set[str] = set()
        while names:
            using = (each for each in self._statements if not each.used.isdisjoint(names))
            names = _union(each.defined for each in using) - found
            found |= names
        return found


def words(text: bytes) -> set[str]:
    return set(b" ".join(set(_WORD.findall(text))).decode(errors="replace").split())


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set[str]().union(*sets)


def _split(code: bytes, margin: bytes) -> Iterator[bytes]:
    """The statements that start at this margin, each with its decorators."""
    pieces: list[bytes] = []
    depth = 0
    for piece in re.split(rb"\n%s(?=[\w@\x80-\xff])" % margin, code):
        pieces.append(piece)
        depth += sum(map(piece.count, b"([{")) - sum(map(piece.count, b")]}"))
        if depth <= 0 and not piece.startswith(b"@"):
            yield b"\n".join(pieces)
            pieces, depth = [], 0
    yield b"\n".join(pieces)


def _defined(statement: bytes) -> set[str]:
    found = _DEFINITION.match(statement)
    return (
        words(found[2] if found else b" ".join(_ASSIGNED.findall(b"\n" + statement))) - _NEVER_NAMES
    )


def _used(statement: bytes) -> set[str]:
    found = _DEFINITION.match(statement)
    body = found and found[1] == b"class" and _BODY.search(statement, found.end())
    if not body:
        return words(statement)
    used = words(statement[: body.start()])
    methods: dict[str, bytes] = {}
    for member in _split(statement[body.end() :], body[1]):
        method = _DEFINITION.match(member)
        if method and method[1] != b"class":
            name = method[2].decode(errors="replace")
            methods[name] = methods.get(name, b"") + b"\n" + member
        else:
            used |= words(member)
    while reached := methods.keys() & (used | _CONSTRUCTORS):
        used |= _union(words(methods.pop(name)) for name in reached)
    return used
