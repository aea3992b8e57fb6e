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


def repeated(body, count, start=""):
    return f"{HEAD}def run(x, act=nn.ReLU()):\n    kept = {start}\n{lines(body, count)}"


def failing(count):
    message = "    len(table)\n" * count
    check = (
        f"def pick(table, key):\n    if key:\n        return table[0]()\n{message}    raise key\n"
    )
    return f"{HEAD}{check}def make(key):\n" + "    pick([nn.ReLU], key)\n" * count


def processors(count):
    calls = "        layer(x)\n" * count
    return (
        f"{HEAD}class Processor:\n    def __call__(self, layer, x):\n{calls}"
        f"def run(x):\n    [{'Processor(), ' * count}][x](nn.ReLU(), x)\n"
    )


def hooks(count):
    return (
        "class Chain:\n    pass\ndef hook(chain):\n    def run(x):\n        return chain.next(x)\n"
        "    return run\ndef main(x):\n    chain = Chain()\n"
        + "    if x: chain.next = hook(chain)\n" * (count // 20)
        + "    chain.next(x)\n"
    )


MULTIPLYING = {
    "hooks that wrap one another": hooks,
    "tuple that grows under a test": lambda n: repeated("    if act(x): kept += (x,)", n, "()"),
    "list that shrinks under a test": lambda n: repeated(
        "    if act(x): kept = kept[x:]", n, "[x]"
    ),
    "wording of an error": failing,
    "callable objects": processors,
}


@pytest.mark.parametrize("shape", MULTIPLYING)
def test_alternatives_do_not_multiply(shape):
    found = Resolution(MULTIPLYING[shape](200), "--figures")
    assert found.gaps == []
    assert found.work < 100_000


COSTLY = "\n        ".join(["self.a = act()"] + ["[len(x) for x in ([], [], [], [])]"] * 300)


def entry_points(call):
    return (
        f"{HEAD}{cell('Net', COSTLY, parameters='size=1, act=nn.ReLU, name=None')}\n"
        "def build(cls, **options):\n    return cls(**options)\n"
        + lines(f"def net{{i}}():\n    return {call}", 200)
    )


def test_walk_by_computed_names_does_not_list_the_network():
    walk = (
        "def find(path):\n    layer = Net()\n"
        "    for name in path:\n        layer = getattr(layer, name)\n    layer()\n"
    )
    body = "self.a, self.b, self.c, self.d, self.e = (Block(i) for i in (1, 2, 3, 4, 5))"
    block = cell("Block", "self.a = nn.ReLU()", parameters="i")
    callees = Resolution(f"{HEAD}{block}\n{cell('Net', body)}\n{walk}").callees("layer")
    assert "Block()" in callees
    assert "ReLU()" not in callees


@pytest.mark.parametrize("call", ["Net(size=({i}, 3))", "build(Net, name='net{i}')"])
def test_costly_network_is_not_built_again_for_other_data(call):
    found = Resolution(entry_points(call) + "def last():\n    return build(Net, act=nn.Tanh)\n")
    assert found.gaps == []
    assert len(found.built_of("ReLU")) < 100
    assert found.callees("self.a") - {"<unknown>"} == {"ReLU()", "Tanh()"}


def test_a_costly_builder_passes_over_no_class_of_the_rule(graftd):
    rule = {"match": {"type": "Net"}, "replace": {"layer": "nn.Identity()"}}
    reply = graftd.rewrite(entry_points("build(Net, name='net{i}')"), rules=[rule])
    assert (reply["rules"][0]["matches"], reply["complete"]) == (200, True)


LAST = "def last():\n    return nn.Tanh()\n"
EXPLOSIVE = {
    "calls": lines("def f{i}():\n    return [f{next}(), f{next}(), nn.ReLU()]", 100)
    + "f100 = list\n",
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


@pytest.mark.full
def test_methods_are_followed_after_the_work_ran_out(graftd):
    net = cell("Net", "self.a = nn.Linear(2, 2)").replace("self.a(x)", "self.a(x) * scale(self.a)")
    source = f"{HEAD}def scale(layer):\n    return layer.weight\n{net}\n{EXPLOSIVE['calls']}"
    rule = {"match": {"type": "nn.Linear"}, "replace": {"layer": "nn.Tanh()"}}
    warnings = graftd.rewrite(source, rules=[rule])["diagnostics"]
    assert {each["code"] for each in warnings} == {"attribute-read", "undecided-match"}


@pytest.mark.full
def test_insert_does_not_rely_on_calls_that_may_be_out_of_sight(graftd):
    source = f"{HEAD}{cell('Net', 'self.a = nn.Linear(2, 2)')}\n{EXPLOSIVE['calls']}"
    rule = {"match": {"type": "nn.Linear"}, "insert_after": {"call": "abs($0)"}}
    assert "with_abs_after(nn.Linear(2, 2))" in graftd.rewrite(source, rules=[rule])["code"]
