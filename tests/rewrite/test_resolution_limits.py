"""The resolver's work, counted in its own steps, is linear in the source or ends with a gap."""

import pytest

from support.resolution import Resolution

HEAD = "import copy\nfrom torch import nn\n"


def lines(template, count):
    return "".join(template.format(i=i, next=i + 1) + "\n" for i in range(count))


def cell(name, body, base="nn.Module", parameters=""):
    return (
        f"class {name}({base}):\n    def __init__(self, {parameters}):\n"
        f"        super().__init__()\n        {body}\n"
        "    def forward(self, x):\n        return self.a(x)"
    )


def function(body, count):
    return f"{HEAD}def make(flag):\n    steps = []\n{lines(body, count)}    return steps\n"


GROWING = {
    "classes": lambda n: HEAD + lines(cell("C{i}", "self.a = nn.ReLU()"), n),
    "users of one class": lambda n: (
        f"{HEAD}{cell('B', 'self.a = nn.Linear(w, w)', parameters='w')}\n"
        + lines(cell("C{i}", "self.a = B({i})"), n)
    ),
    "attributes": lambda n: (
        f"{HEAD}{cell('C', 'pass')}\n    def build(self):\n"
        + lines("        self.a{i} = nn.ReLU()", n)
    ),
    "branches": lambda n: function("    if flag:\n        v{i} = nn.ReLU()", n),
    "appends": lambda n: function("    steps.append(nn.ReLU())", n),
    "table": lambda n: f"{HEAD}T = {{}}\n" + lines("T['k{i}'] = nn.ReLU\nT['k{i}']()", n),
    "files": lambda n: {
        "pkg/__init__.py": lines("from .m{i} import C{i}", n),
        **{f"pkg/m{i}.py": HEAD + cell(f"C{i}", "self.a = nn.ReLU()") for i in range(n)},
    },
}


@pytest.mark.parametrize("shape", GROWING)
def test_work_is_linear(shape):
    small, large = (Resolution(GROWING[shape](n), "--figures") for n in (250, 1000))
    assert large.gaps == []
    assert large.built >= 1000
    assert large.work < 4.5 * small.work


def test_equal_networks_are_built_once():
    """The live model would have a billion layers."""
    source = HEAD + cell("C20", "self.a = nn.ReLU()") + "\n"
    source += lines(cell("C{i}", "self.a = nn.Sequential(C{next}(), C{next}(), C{next}())"), 20)
    found = Resolution(source)
    assert found.gaps == []
    assert len(found.built_of("ReLU")) == 1


def test_a_recursive_network_is_followed():
    body = "self.a = Tree(depth - 1, act) if depth else act()"
    found = Resolution(HEAD + cell("Tree", body, parameters="depth=30, act=nn.ReLU"))
    assert found.gaps == []
    assert found.callees("self.a") == {"Tree()", "ReLU()"}


LAST = "def last():\n    return nn.Tanh()\n"
EXPLOSIVE = {
    "calls": lines("def f{i}():\n    return [f{next}(), f{next}(), nn.ReLU()]", 40)
    + "f40 = list\n",
    "depth": lines("def f{i}(act):\n    return f{next}(act)", 300) + "f0(nn.ReLU)\nf300 = list\n",
    "ancestors": "C0 = nn.Module\n" + lines("class C{next}(C{i}): pass", 1000),
}


@pytest.mark.parametrize("shape", EXPLOSIVE)
def test_what_is_not_followed_is_a_gap_and_the_rest_is_still_seen(shape):
    found = Resolution(HEAD + EXPLOSIVE[shape] + LAST, "--figures")
    assert {gap["kind"] for gap in found.gaps} & {"budget", "depth"}
    assert found.work < 5_000_000
    assert found.built > Resolution(HEAD + EXPLOSIVE[shape], "--figures").built


HARMLESS = {
    "doubling list": "x = [nn.ReLU()]\n" + lines("x = x + x", 200),
    "doubling text": "x = 'a'\n" + lines("x = x + x", 200),
    "nested copies": "x = {}\n" + lines("x = copy.deepcopy({{1: x, 2: x, 3: [x] * 16}})", 200),
    "cyclic list": "x = [nn.ReLU]\nx.append(x)\nisinstance(1, x)\nlib(copy.deepcopy(x))\n",
    "nested loops": "def f(n):\n"
    + "".join(f"{' ' * i}for v{i} in [1, 2, 3, n]:\n" for i in range(1, 19))
    + f"{' ' * 19}n = (n, nn.ReLU())\n",
    "data calls": lines("def f{i}(x):\n    return f{next}(x) + f{next}(x + 1)", 40) + "f40 = int\n",
    "self-reference": "class A:\n    def __getattr__(self, n):\n        return self.b.c\n"
    "    __call__ = __iter__ = property(lambda self: self())\n[*A().x(), *A()]\n",
    "deep expression": "def f(x):\n    return " + "f(" * 90 + "x" + ")" * 90 + "\n",
}


@pytest.mark.parametrize("shape", HARMLESS)
def test_odd_code_ends_within_the_budget(shape):
    found = Resolution(HEAD + HARMLESS[shape] + LAST, "--figures")
    assert found.work < 5_000_000
    assert found.built >= 1


def test_a_long_chain_of_imports_is_followed():
    files = {f"m{i}.py": f"from m{i + 1} import Act" for i in range(2000)}
    files["m2000.py"] = "from torch.nn import ReLU as Act"
    files["m0.py"] += "\ndef make():\n    return Act()"
    assert Resolution(files).callees("Act") == {"ReLU"}
