"""An edit at the calls of `f` must do what redefining `f` does: the same values, and the same side
effects in the same order. The programs are generated from a seed."""

import random

import pytest

from support.rule_checks import rewritten

PRELUDE = """
trace = []

def note(name, *values):
    trace.append((name, *values))
    return (len(trace) * 7 + sum(values)) % 11 - 3

def f(a, b):
    return note("f", a, b)

def g(a, b=0):
    return note("g", a, b)

def h(a):
    return note("h", a)

def t(a, b=1):
    return note("t", a, b)
"""

EXPRESSIONS = [
    "f({}, {})",
    "f({}, {})",
    "f({}, {})",
    "g({}, b={})",
    "h({})",
    "({} + {})",
    "({} - {}) * 2",
    "(-{})",
    "({} and {})",
    "({} or {})",
    "({} if {} else {})",
    "({} < {} < {})",
    "(not {})",
    "[{}, {}][1]",
    "sum([{} for x in (1, 2)])",
    "(lambda: {})()",
    "f(\n        {},  # first\n        {},\n    )",
    "f({} +\n        {}, 1)",
]

STATEMENTS = [
    "x = {}",
    "y = {}",
    "x += {}",
    "x, y = {}, {}",
    "{}",
    "x = {}; y = {}",
    "if {}: y = {}",
    "if {}:\n        x = {}\n    elif {}:\n        y = {}",
    "for _ in range(2):\n        x = {}",
    "while {} > 99:\n        break",
    "assert {} != 99",
]

# An action, and the function that `f` should then behave as; `old` is the original.
EDITS = [
    ({"replace": {"call": "t($0, $1)"}}, "t(a, b)"),
    ({"replace": {"call": "t($args)"}}, "t(a, b)"),
    ({"replace": {"call": "$1 - $0"}}, "b - a"),
    ({"replace": {"call": "$0 * $0 + $1"}}, "a * a + b"),
    ({"replace": {"call": "$0 if $1 > 0 else -$0"}}, "a if b > 0 else -a"),
    ({"replace": {"call": "$0 and $1"}}, "a and b"),
    ({"replace": {"call": "sum([$0 + x for x in range(2)]) + $1"}}, "2 * a + 1 + b"),
    ({"replace": {"call": "t($callee($args)) + 1"}}, "t(old(a, b)) + 1"),
    ({"insert_after": {"call": "t($0)"}}, "t(old(a, b))"),
    ({"insert_after": {"call": "$0 % 5 + 4"}}, "old(a, b) % 5 + 4"),
    ({"insert_after": {"call": "$0 * t($0)"}}, "(lambda v: v * t(v))(old(a, b))"),
    (
        {"insert_after": {"call": "$0 if $0 > 0 else -1"}},
        "(lambda v: v if v > 0 else -1)(old(a, b))",
    ),
    ({"insert_after": {"call": "sum($0 + x for x in (0, 1))"}}, "2 * old(a, b) + 1"),
    ({"insert_after": {"call": "$0 * $0 + $layer.a"}}, "old(a, b) ** 2 + a"),
    ({"insert_before": {"call": "t($0)", "index": 1}}, "old(a, t(b))"),
    ({"insert_before": {"call": "$0 * t($0)", "index": 1}}, "old(a, b * t(b))"),
    ({"set_args": {"b": "t($layer.b)"}}, "old(a, t(b))"),
]


def expression(dice, depth):
    if depth == 0:
        return dice.choice(["x", "y", "2", "h(x)"])
    return fill(dice, dice.choice(EXPRESSIONS), lambda: dice.randrange(depth))


def fill(dice, form, depth):
    return form.format(*(expression(dice, depth()) for _ in range(form.count("{}"))))


def function(dice, name):
    lines = [fill(dice, dice.choice(STATEMENTS), lambda: 3) for _ in range(3)]
    lines.append(fill(dice, "return x, y, {}", lambda: 2))
    return f"\ndef {name}(x, y):\n" + "".join(f"    {line}\n" for line in lines)


def run(source, name, redefinition=None):
    scope = {}
    exec(source, scope)
    if redefinition:
        exec(f"old = f\nf = lambda a, b: {redefinition}", scope)
    return scope[name](1, -2), scope["trace"]


@pytest.mark.parametrize("style", ["patch", "flat"])
@pytest.mark.parametrize(("action", "meaning"), EDITS, ids=[str(action) for action, _ in EDITS])
def test_an_edit_is_a_redefinition(graftd, action, meaning, style):
    dice = random.Random(meaning + style)
    rule = {"match": {"type": "f"}, **action}
    for _ in range(25):
        source = PRELUDE + function(dice, "forward")
        settles = "$layer" not in str(action)
        code = rewritten(graftd, source, rule, style=style, settles=settles)["code"]
        assert run(code, "forward") == run(source, "forward", meaning), source + code
