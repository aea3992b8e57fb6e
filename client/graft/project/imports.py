"""A file's imports, by a lexical scan.

Not `ast`: the server may parse newer syntax than this interpreter does, and a parse would take
longer than the whole rewrite. What is found in a string only costs one more file to send.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

# Each starts with a literal, which `re` finds many times faster than the start of a line.
_GAP = rb"(?:[ \t\f]|\\\r?\n)"
_NAME = rb"[\w\x80-\xff]+"
_MODULE = rb"(?:\.+ +)?[.\w\x80-\xff]+"
_LINE = rb"[^\r\n#;\\]*(?:\\\r?\n[^\r\n#;\\]*)*"
_BRACKETED = rb"\([^()#]*(?:#[^\r\n]*[\r\n][^()#]*)*\)"
_FROM = re.compile(
    rb"from(?=[ \t\f\\.])%s*(%s)%s*(?<!\w)import\b%s*(%s|%s)"
    % (_GAP, _MODULE, _GAP, _GAP, _BRACKETED, _LINE)
)
_IMPORT = re.compile(rb"import%s(%s)" % (_GAP, _LINE))
_BY_NAME = re.compile(rb"""import_module\(\s*["'](\w[\w.]*)["']\s*\)""")
_ITEM = re.compile(rb"#[^\r\n]*|([.\w\x80-\xff]+|\*)(?:[\s\\]+as[\s\\]+(%s))?" % _NAME)
_BEFORE_A_STATEMENT = (b"", b":", b";", b"\r", b"\xbf")  # the last ends a byte order mark


def from_imports(content: bytes) -> Iterator[tuple[str, bytes]]:
    """Each module, with its leading dots, and the text that lists what is taken from it."""
    for match in _FROM.finditer(content):
        if _starts_a_statement(content, match.start()):
            yield _text(match[1]).replace(" ", ""), match[2]
    # Anything may be taken from a module that is imported by its name in a string.
    yield from ((_text(name), b"*") for name in _BY_NAME.findall(content))


def plain_imports(content: bytes) -> Iterator[tuple[str, str]]:
    """For `import a.b, c as d`: (a.b, a.b) and (c, d)."""
    for match in _IMPORT.finditer(content):
        if _starts_a_statement(content, match.start()):
            yield from (each for each in bindings(match[1]) if each[0][0] != ".")


def bindings(listed: bytes) -> list[tuple[str, str]]:
    """For `a as b, c`: (a, b) and (c, c)."""
    return [(_text(name), _text(alias or name)) for name, alias in _ITEM.findall(listed) if name]


def _starts_a_statement(content: bytes, at: int) -> bool:
    line = content[content.rfind(b"\n", 0, at) + 1 : at]
    return line.rstrip(b" \t\f")[-1:] in _BEFORE_A_STATEMENT


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
