"""What flattened and folded text looks like."""

import textwrap

import pytest


def method(body, constructor="pass"):
    return (
        "import torch\nDEBUG = False\nMODE = 'sum'\n\n\nclass Net(torch.nn.Module):\n"
        "    def __init__(self, given):\n        super().__init__()\n"
        f"        {constructor}\n\n    def forward(self, x):\n"
        + textwrap.indent(textwrap.dedent(body).lstrip("\n"), " " * 8)
    )


FLAT = {
    "nested calls": (
        "return self.fc(self.pool(x) + x)  # logits\n",
        "pool_var = self.pool(x)\nadd_var = pool_var + x\nreturn self.fc(add_var)  # logits\n",
    ),
    "needless parentheses go": ("return(x + 1)*2\n", "add_var = x + 1\nreturn add_var*2\n"),
    "methods and negative numbers stay": (
        "return x.view(x.size(0), -1)\n",
        "size_var = x.size(0)\nreturn x.view(size_var, -1)\n",
    ),
    "a shape is read before a call can change it": (
        "return f(x.shape, x.unsqueeze_(0))\n",
        "shape_var = x.shape\nunsqueeze_var = x.unsqueeze_(0)\n"
        "return f(shape_var, unsqueeze_var)\n",
    ),
    "an augmented item is read first": (
        "x[0] += f(x)\n",
        "getitem_var = x[0]\nf_var = f(x)\ngetitem_var += f_var\nx[0] = getitem_var\n",
    ),
    "one line": ("if x: return f(g(x))\n", "if x: g_var = g(x); return f(g_var)\n"),
    "a chain over several lines": (
        "return (\n    x.a()\n    .b()\n    .c()\n)\n",
        "a_var = x.a()\nb_var = a_var.b()\nreturn (\n    b_var.c()\n)\n",
    ),
    "tests that TorchScript reads": ("if x is not None and f(g(x)):\n    pass\n",) * 2,
    "types that TorchScript reads": ("y = torch.jit.annotate(List[int], [])\n",) * 2,
    "what may not run": ("while f(g(x)):\n    assert f(g(x))\n",) * 2,
}


@pytest.mark.parametrize("case", FLAT)
def test_flat(graftd, case):
    before, after = FLAT[case]
    assert graftd.rewrite(method(before), style="flat")["code"] == method(after)


def test_flat_reads_an_attribute_before_a_method_rebinds_it(graftd):
    source = (
        method("return f(self.n, self.step())\n") + "\n    def step(self):\n        self.n = 2\n"
    )
    assert "n_var = self.n\n        step_var" in graftd.rewrite(source, style="flat")["code"]


def test_flat_keeps_line_ends_tabs_and_margin(graftd):
    source = "\tdef forward(x):\r\n\t\treturn f(g(x))"
    flat = "\tdef forward(x):\r\n\t\tg_var = g(x)\r\n\t\treturn f(g_var)"
    assert graftd.rewrite(source, style="flat")["code"] == flat


def test_flat_leaves_a_function_that_lists_its_variables(graftd):
    reply = graftd.rewrite(method("return f(g(x), locals())\n"), style="flat")
    assert not reply["changed"]
    assert [each["code"] for each in reply["diagnostics"]] == ["not-flattened"]


SETTINGS = "self._on = self.switch = True; self._size = 3; self._skip = None; self._given = given"
FOLDED = {
    "true": (
        "if self._on:  # why\n    x = f(x)  # how\nelse:\n    x = 0\n",
        "# why\nx = f(x)  # how\n",
    ),
    "false": ("if DEBUG:\n    print(x)\nreturn x\n", "return x\n"),
    "the only statement": ("if self._skip is not None:\n    x = 0\n", "pass\n"),
    "else": ("if MODE in ('max', 'min'):\n    f()\nelse: g()\n", "g()\n"),
    "elif": (
        "if DEBUG:\n    f()\nelif x:\n    g()\nelif self._size > 2:\n    h()\nelse:\n    i()\n",
        "if x:\n    g()\nelse:\n    h()\n",
    ),
    "nested": ("if 1:\n    if not DEBUG:\n        f(x,\n          1)\n", "f(x,\n  1)\n"),
    "expression": ("return (x + 1 if self._on else x) * 2\n", "return (x + 1) * 2\n"),
    "while": ("while DEBUG:\n    f()\nelse:\n    g()\n", "g()\n"),
    "short circuit": ("if DEBUG and f():\n    g()\nh()\n", "h()\n"),
    "a public switch": ("if self.switch:\n    f()\n",) * 2,
    "training": ("if self.training:\n    f()\n",) * 2,
    "an argument": ("if self._given:\n    f()\n",) * 2,
    "an effect": ("if f() and DEBUG:\n    g()\n",) * 2,
    "rebound": ("if self._on:\n    self._on = False\n",) * 2,
    "a generator": ("if DEBUG:\n    yield\n",) * 2,
    "a shadowing variable": ("if DEBUG:\n    MODE = 1\nreturn MODE\n",) * 2,
}


@pytest.mark.parametrize("case", FOLDED)
def test_fold(graftd, case):
    before, after = FOLDED[case]
    assert graftd.rewrite(method(before, SETTINGS), fold=True)["code"] == method(after, SETTINGS)


def test_fold_leaves_the_lines_of_a_string(graftd):
    source = "def forward():\n    if True:\n        return '''a\n        b'''\n"
    folded = "def forward():\n    return '''a\n        b'''\n"
    assert graftd.rewrite(source, fold=True)["code"] == folded


def test_fold_minds_subclasses(graftd):
    source = method("if self._on:\n    f()\n", SETTINGS)
    source += "\nclass Off(Net):\n    def __init__(self):\n        super().__init__(1)\n"
    assert not graftd.rewrite(source + "        self._on = False\n", fold=True)["changed"]


@pytest.mark.parametrize(
    "change",
    [
        "import net\nnet.DEBUG = True",
        "import net\nmodel = net.Net(1)\nmodel._on = False",
        "import net\nclass Outer:\n    def __init__(self):\n        self.inner = net.Net(1)\n"
        "        self.inner._on = False",
        "import net\nclass Sub(net.Net):\n    def __init__(self, **given):\n"
        "        super().__init__(1)\n        self.__dict__.update(given)",
        "import net\nclass Sub(net.Net):\n    def __init__(self, key, value):\n"
        "        super().__init__(1)\n        setattr(self, key, value)",
        "import net\ndef tune(model, key, value):\n    setattr(model, key, value)\n"
        "tune(net.Net(1), input(), False)",
        "def deploy(model):\n    model.__setattr__('_on', False)",
        "def deploy(model):\n    object.__setattr__(model, '_on', False)",
    ],
)
def test_fold_minds_other_files(graftd, change):
    net = method("if self._on and not DEBUG:\n    f()\n", SETTINGS)
    assert graftd.rewrite({"net.py": net}, fold=True)["changed"]
    assert not graftd.rewrite({"net.py": net, "other.py": change + "\n"}, fold=True)["changed"]


def test_flat_minds_a_method_that_is_handed_on(graftd):
    source = method("return f(self.n, run(self.step))\n")
    source += "\n    def step(self):\n        self.n = 2\n"
    assert "n_var = self.n\n" in graftd.rewrite(source, style="flat")["code"]


def test_fold_minds_the_frameworks_constructor(graftd):
    source = method("if self.in_features:\n    f()\n", "super().__init__(2, 2)")
    source = source.replace("Module", "Linear").replace(
        "super().__init__()", "self.in_features = 0"
    )
    assert not graftd.rewrite(source, fold=True)["changed"]
