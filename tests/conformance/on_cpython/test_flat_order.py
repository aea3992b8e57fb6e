"""Flattening keeps every side effect, in its order."""

import random
import re
import textwrap

import pytest

from support.flatness import crowded_statements

PRELUDE = '''
log = []
shared = None


class Spy:
    """Logs all that is done to it. Its truth changes with each event."""

    def __init__(self, name):
        object.__setattr__(self, "name", name)

    def __getattr__(self, name):
        return event("getattr", self, name)

    def __bool__(self):
        event("bool", self)
        return len(log) % 3 > 0

    def __iter__(self):
        return iter([event("iter", self), event("iter", self)])

    def __call__(self, *args, **keywords):
        return event("call", self, args, keywords)

    def __repr__(self):
        return self.name

    def __format__(self, spec):
        return repr(event("format", self))

    def __exit__(self, *error):
        event("exit", self)

    __hash__ = object.__hash__


def event(*parts):
    log.append(repr(parts))
    return Spy(f"v{len(log)}")


for method in """add radd sub rsub mul rmul pow rpow neg invert iadd lt gt contains getitem setitem
        delitem setattr enter""".split():
    setattr(Spy, f"__{method}__", lambda *args, method=method: event(method, *args))


def touch(*args, **keywords):
    """Changes whatever a statement might have read already."""
    global shared
    shared = event("touch", args, keywords)
    items.append(shared)
    del items[:-3]
    entries["last"] = shared
    return shared


items = []
entries = {}
'''

FORMS = """
E + E; E - E; E * E; E ** E; -E; ~E; E < E; E < E < E; touch(E in E); E and E; E or E; touch(not E)
E if E else E; E if not E else E; E if E and E else E; E if E < E < E else E; E and E or E
touch(); touch(E); touch(E, E); touch(E, key=E); touch(*E, E); touch(*items, E)
touch(*items, key=E); touch(key=E, *E); touch(**entries, key=E); touch(E, *items, E, **entries)
E(E, E); E.method(E); E.a.b
E[E]; E[E:E]; E[E, E:]; touch([E, E], E); touch((E, *items), E); touch({1: E, 2: E}, E)
touch({**entries, 1: E}, E); touch([E for each in E], E); touch([each for each in E if E], E)
touch(*(E for each in E), E); (lambda value=E: E)(); touch(f"{a}{shared}", E)
rebind(E); touch_var(E); W
""".replace("\n", ";")
STATEMENTS = [
    *["a = E", "a = b = E", "a, b = E, E", "a, E[E] = E, E", "E", "E[E] = E", "E.field = E"],
    *["E[E] = E[E] = E", "a += E", "shared += E", "cell += E", "E[E] += E", "E.field += E"],
    *["E[E:E] += E", "del E[E], E[E]", "b: object = E", "assert touch(E, E) is not None"],
    *["if E:\n    a = E\nelif E:\n    b = E\nelse:\n    E", "if E: a = E; E[E] += E"],
    *["if not (E and E):\n    E", "for b in E, E:\n    E", "with E as a, E:\n    E"],
    "n = 0\nwhile E and n < 2:\n    n += 1",
    "try:\n    raise ValueError(E, E)\nexcept ValueError as error:\n    touch(error.args)",
]


def expression(rng, depth, binds=True):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["a", "b", "shared", "cell", "touch()", "touch_var"])
    form = rng.choice([form.strip() for form in FORMS.split(";") if form.strip()])
    if form == "W":
        form = "a := E" if binds else "E"
    binds = binds and " for " not in form and "lambda" not in form
    return "(" + re.sub(r"\bE\b", lambda _: expression(rng, depth - 1, binds), form) + ")"


def function(rng, number):
    body = [rng.choice(STATEMENTS) for _ in range(3)] + ["return E, a, b, shared, cell"]
    text = re.sub(r"\bE\b", lambda _: expression(rng, rng.randint(1, 3)), "\n".join(body))
    return f"""
def case_{number}(a, b, cell, touch_var):
    global shared

    def rebind(value):
        nonlocal cell
        cell = touch(value)
        return cell

{textwrap.indent(text, "    ")}
"""


def effects(source):
    space = {}
    exec(compile(source, "cases", "exec"), space)
    traces = {}
    for name in [name for name in space if name.startswith("case_")]:
        space["log"].clear()
        space["touch"]()
        result = space[name](*map(space["Spy"], ["a", "b", "cell", "touch_var"]))
        traces[name] = [*space["log"], repr(result)]
    return traces


def flatten(graftd, source, entry):
    return graftd.rewrite(source, style="flat", framework="python", entry=entry)["code"]


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(5, 50))]
)
def test_generated_statements_keep_their_effects(graftd, seed):
    rng = random.Random(seed)
    source = PRELUDE + "".join(function(rng, number) for number in range(100))
    flat = flatten(graftd, source, "case_*")
    assert crowded_statements(flat, [f"case_{number}" for number in range(100)]) == []
    before, after = effects(source), effects(flat)
    assert len(before) == 100
    for name, trace in before.items():
        assert after[name] == trace, name


HELPERS = """
calls = []

def note(name, value):
    calls.append(name)
    return value

def g(x): return note("g", x)
def h(x): return note("h", x + 1)
def pair(*values): return values

class Box:
    def __init__(self, inner): self.a = self.b = inner
    def sum(self): return note("sum", 1)
"""

# Each of these goes wrong in the flattener of MindSpore Rewrite.
FAULTS = {
    "operands run left to right": ("return g(x) + h(x) * 2", 5, ["g", "h"]),
    "arguments run left to right": ("return pair(g(x), h(x))", (1, 2), ["g", "h"]),
    "or keeps its short circuit": ("m = None\nreturn g(m) is None or m.sum() > 0", True, ["g"]),
    "a chain keeps its short circuit": ("return h(x) < g(x) < h(5)", False, ["h", "g"]),
    "an attribute chain stays whole": ("return pair(g(Box(Box(7))).a.b)", (7,), ["g"]),
    "a method chain stays whole": ("return g(Box(Box(h))).a.b(1)", 2, ["g", "h"]),
    "every target is assigned": ("a = b = c = h(g(x))\nreturn a, b, c", (2, 2, 2), ["g", "h"]),
    "a temporary hides no parameter": ("return pair(g(x), g_var)", (1, "mine"), ["g"]),
    "a bare return stays": ("h(g(x))\nreturn", None, ["g", "h"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_flattener_fault(graftd, fault):
    body, result, calls = FAULTS[fault]
    source = HELPERS + "\ndef construct(x, g_var):\n" + textwrap.indent(body, "    ") + "\n"
    flat = flatten(graftd, source, "construct")
    assert flat != source
    assert crowded_statements(flat, ["construct"]) == []
    space = {}
    exec(flat, space)
    assert space["construct"](1, "mine") == result
    assert space["calls"] == calls
