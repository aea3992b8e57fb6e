"""A result is compiled whole, so what CPython refuses after parsing is never sent."""

import ast
import itertools
import textwrap

import pytest

MODEL = """\
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()
"""
RULES = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]


def nested(header, depth):
    return "".join(f"{' ' * n}{header}\n" for n in range(depth)) + " " * depth + "pass"


# Each is refused in some place, after it has been parsed.
STATEMENTS = [
    "return",
    "class A: return",
    "break",
    "for a in b: pass\nelse: continue",
    "while a:\n def f(): break",
    "while a:\n class A: continue",
    "f(a=1, a=2)",
    "class A(b=1, b=2): pass",
    "def f(a, *, a): pass",
    "lambda a, *a: 0",
    "def f(__a, _Host__a): pass",
    "f(" + "".join(f"a{n}=0, " for n in range(70)) + "a69=0)",
    "a = *b",
    "*a = b",
    "*a, *b = c",
    "[0 for *a, *b in c]",
    "try: a\nexcept: b\nexcept A: c",
    "from a import *",
    "from __future__ import annotations",
    "import __debug__.a",
    "a.__debug__ = 1",
    "__\uff44ebug__ = 1",
    "a = 1\nglobal a",
    "a = 1\nif b:\n global a",
    "nonlocal a",
    "yield",
    "await a",
    "[a async for a in b]",
    "[(a := 0) for a in b]",
    "async with a: pass",
    "match a:\n case b: pass\n case c: pass",
    "for a in b:\n try: c\n except* A: break",
    nested("while a:", 30),
    "with " + ", ".join("a" * 30) + ": pass",
]
PLACES = ["", "class Host:\n", "def host():\n", "class Host:\n    def method(self):\n"]


def cpython_refuses(source):
    ast.parse(source)
    try:
        compile(source, "source", "exec")
    except SyntaxError:
        return True
    return False


@pytest.mark.parametrize("statement", STATEMENTS)
def test_untouched_code_is_judged_as_cpython_does(graftd, statement):
    verdicts = set()
    for place, rules in itertools.product(PLACES, [RULES, []]):
        source = MODEL + place + textwrap.indent(statement, "    " * place.count("\n")) + "\n"
        status = 422 if cpython_refuses(source) else 200
        reply = graftd.rewrite(source, rules=rules, status=status)
        assert status == 200 or reply["diagnostics"][0]["code"] == "syntax-error"
        verdicts.add(status)
    assert 422 in verdicts
