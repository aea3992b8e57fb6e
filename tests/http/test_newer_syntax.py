"""New syntax is served by a parser that has it, and named by one that does not."""

import pytest
from harness import RULES, model


@pytest.fixture
def minor(graftd):
    return int(graftd.get("/version").json()["parser"].split(".")[1])


@pytest.mark.parametrize(
    ("needed", "text"),
    [
        (12, "type Pair[T] = tuple[T, T]"),
        (12, "def first[T](a: T): return lambda: nn.ReLU()"),
        (12, 'text = f"{names["a"]} {nn.ReLU()}"'),
        (12, "class Box[T]: act = nn.ReLU()"),
        (13, "class Box[T = int]: act = nn.ReLU()"),
        (14, 'text = t"{nn.ReLU()!r}"'),
        (14, "try: pass\nexcept KeyError, OSError: act = nn.ReLU()"),
        (15, "lazy import json"),
    ],
)
def test_newer_syntax(graftd, minor, needed, text):
    source = model() + text + "\n"
    if minor >= needed:
        assert graftd.rewrite(source, rules=RULES)["code"] == source.replace("ReLU", "GELU")
    else:
        (error,) = graftd.rewrite(source, rules=RULES, status=422)["diagnostics"]
        assert f"this server parses with 3.{minor}" in error["hint"]


@pytest.mark.parametrize("text", ["[*a for a in b]", "f(*a for a in b)", "{**a for a in b}"])
def test_unpacking_in_a_comprehension_is_refused(graftd, minor, text):
    (error,) = graftd.rewrite(f"\nx = {text}\n", status=422)["diagnostics"]
    assert error["code"] == ("unsupported-syntax" if minor >= 15 else "syntax-error")
    assert error["line"] == 2
