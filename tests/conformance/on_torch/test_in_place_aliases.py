"""An edit of an in-place operation warns exactly where PyTorch shows that the overwrite matters."""

import textwrap

import pytest
import torch

from conformance.oracle.forms import codes, imported

MODEL = """\
import contextlib
import itertools

import torch
import torch.nn.functional as F
from torch import nn


def same(t):
    return t


def flat(scale, t):
    view = t.view(-1)
    return view if scale == 1 else view * scale


def doubled(t):
    return t * 2


def twice(t):
    h = t * 2
    return h, h


def pair(a, b):
    return a, b


def again(t):
    for _ in range(2):
        yield t


def last(*items):
    return same(items[-1])


def unwound(t, n):
    return unwound(t, n - 1) if n else t


@contextlib.contextmanager
def lent(t):
    yield t


class Lender:
    def __init__(self, t):
        self.t = t

    def __enter__(self):
        return self.t

    def __exit__(self, *error):
        pass


class Skip(nn.Module):
    def forward(self, t):
        return t


class Tap(nn.Module):
    def forward(self, t):
        self.seen = t
        return t


class Steps(nn.Sequential):
    def forward(self, t):
        return super().forward(t)


class Gate(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = LAYER

    def forward(self, gate, t):
        return gate * INNER(t)


class WideGate(Gate):
    pass


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = LAYER
        self.fc = nn.Linear(4, 4)
        self.identity = nn.Identity()
        self.drop = nn.Dropout()
        self.flatten = nn.Flatten()
        self.empty = nn.Sequential()
        self.skips = nn.Sequential(Skip(), nn.Identity())
        self.dense = nn.Sequential(Skip(), nn.Linear(4, 4))
        self.steps = Steps(nn.Identity())
        self.skip = Skip()
        self.tap = Tap()
        self.gate = Gate()
        self.wide = WideGate()

    def own(self, t):
        return t

    def activate(self, t):
        return ACT(t)

    def each(self, ts):
        return sum([t * 2 + ACT(t) for t in ts])

    def forward(self, x):
        x = self.fc(x)
"""

TAIL = "\nreturn ACT(y) + x"
XS = "xs = [x + 1, x - 1, x * 2]\n"
EACH = "\nreturn sum([t * 2 + ACT(t) for t in ts])"

# The layer is left as it is.
SURE = {
    "Identity": "y = self.identity(x)" + TAIL,
    "Dropout": "y = self.drop(x)" + TAIL,
    "Flatten": "y = self.flatten(x)" + TAIL,
    "empty Sequential": "y = self.empty(x)" + TAIL,
    "Sequential": "y = self.skips(x)" + TAIL,
    "super": "y = self.steps(x)" + TAIL,
    "network": "y = self.skip(x)" + TAIL,
    "forward": "y = self.skip.forward(x)" + TAIL,
    "method": "y = self.own(x)" + TAIL,
    "function": "y = same(x)" + TAIL,
    "keyword": "y = flat(t=x, scale=1).view(-1, 4)" + TAIL,
    "recursion": "y = unwound(x, 2)" + TAIL,
    "lambda": "f = lambda t: t\ny = f(x)" + TAIL,
    "closure": "def get():\n    return x\ny = ACT(x)\nreturn y + get()",
    "nested": "return ACT(same(self.identity(x))) + x",
    "read through the alias": "y = same(x)\nx = ACT(x)\nreturn x + y",
    "two aliases": "a = same(x)\nb = self.skip(x)\nreturn ACT(a) + b",
    "earlier operand": "return same(x) + ACT(x)",
    "view": "y = torch.flatten(x, 1)" + TAIL,
    "slice": "y = ACT(x[:, :2])\nreturn x",
    "conversion": "y = x.float().contiguous()" + TAIL,
    "F.dropout": "y = F.dropout(x, training=self.training)" + TAIL,
    "in-place method": "y = x.mul_(2)" + TAIL,
    "out": "y = torch.mul(x, 2, out=x)" + TAIL,
    "with as": "with contextlib.nullcontext(x) as y:\n    z = ACT(y)\nreturn z + x",
    "with a generator": "with lent(x) as y:\n    z = ACT(y)\nreturn z + x",
    "with a class": "with Lender(x) as y:\n    z = ACT(y)\nreturn z + x",
    "made in a with": "with torch.no_grad():\n    y = x" + TAIL,
    "made before a with": "y = x\nwith torch.no_grad():\n    z = ACT(y)\nreturn z + x",
    "branch": "if self.training:\n    y = -x\nelse:\n    y = x" + TAIL,
    "choice": "y = -x if self.training else x" + TAIL,
    "try": "try:\n    y = x\n    int('')\n    y = -x\nexcept ValueError:\n    pass" + TAIL,
    "break": "while True:\n    y = x\n    if x is not None:\n        break\n    y = -x" + TAIL,
    "next turn": "z = 0\nfor _ in range(2):\n    z = z + x\n    y = ACT(x)\nreturn z",
    "two targets": "y = x = x * 2" + TAIL,
    "pairs": "y, z = x, -x" + TAIL,
    "walrus": "z = ACT(y := x * 2)\nreturn z + y",
    "list": "kept = []\nkept.append(same(x))\ny = ACT(x)\nreturn torch.cat(kept)",
    "item of a loop": "for y in [x]:\n    z = ACT(y)\nreturn z + x",
    "comprehension": "ys = [ACT(y) for y in (x, -x)]\nreturn ys[1] + x",
    "inner generator": XS + "return sum([t * 2 + ACT(t) for t in xs for _ in range(2)])",
    "attribute": "self.seen = x\ny = ACT(x)\nreturn y + self.seen",
    "kept by a callee": "y = ACT(self.tap(x))\nreturn y + self.tap.seen",
    "in a method": "return self.activate(x) + x",
    "second input": "return self.gate(2, x) + x",
    "inherited forward": "return self.wide(t=same(x), gate=2) + x",
}

# The alias depends on an index or on a choice of layer, so the layer is edited with a warning.
POSSIBLE = {
    "either layer": "y = (self.fc if x.ndim > 2 else self.identity)(x)" + TAIL,
    "row": "y = ACT(x[0])\nreturn x",
    "unpacked": "y, _ = x.chunk(2)\nz = ACT(y)\nreturn x",
    "returned twice": "a, b = twice(x)\nreturn ACT(a) + b",
    "starred": "y = last(-x, x)" + TAIL,
    "dict": "kept = {}\nkept['x'] = x\ny = ACT(x)\nreturn y + kept['x']",
    "list by another name": "kept = []\nalso = kept\nalso.append(x)\ny = ACT(x)\nreturn kept[0]",
    "object": "y = Lender(x).t" + TAIL,
    "manager in a variable": "manager = Lender(x)\nwith manager as y:\n    pass" + TAIL,
    "match": "match x:\n    case y:\n        pass" + TAIL,
    "neighbours": XS + "return sum([ACT(b) + a for a, b in zip(xs, xs[1:])])",
    "neighbours in a generator": XS + "return sum(ACT(b) + a for a, b in zip(xs, xs[1:]))",
    "neighbours in a loop": XS
    + "z = 0\nfor a, b in zip(xs, xs[1:]):\n    z = z + ACT(b) + a\nreturn z",
    "pairwise": XS + "return sum([ACT(b) + a for a, b in itertools.pairwise(xs)])",
    "zipped with itself": XS + "return sum([ACT(a) + b for a, b in zip(xs, xs)])",
    "zipped with a copy": XS + "ys = list(xs)\nreturn sum([ACT(a) + b for a, b in zip(xs, ys)])",
    "twice in a display": "return sum([t * 2 + ACT(t) for t in [x, x]])",
    "twice in an inner generator": XS + "return sum([t * 2 + ACT(t) for u in xs for t in (u, u)])",
    "twice in an argument": "return self.each([x, x])",
    "twice through a callee": "a, b = pair(x, x)\nreturn ACT(a) + b",
    "appended twice": "ts = []\nts.append(x)\nts.append(x)" + EACH,
    "stored twice": "ts = [x * 2, -x]\nts[1] = ts[0]" + EACH,
    "collected twice": "ts = [x for _ in range(2)]" + EACH,
    "yielded twice": "ts = again(x)" + EACH,
    "repeated": "ts = [-x] * 2" + EACH,
    "joined": XS + "ts = xs + xs" + EACH,
    "chained": XS + "ts = itertools.chain(xs, xs)" + EACH,
    "one of two stored back": "ts = [x, x]\nts[0] = ACT(ts[0])\nreturn ts[1]",
    "item to come": "z = 0\nfor t in [-x, x]:\n    z = z + t\n    x = ACT(x) * 2\nreturn z",
}

HARMLESS = {
    "new tensor": "y = doubled(x)" + TAIL,
    "layer": "y = self.dense(x)" + TAIL,
    "clone": "y = same(x).clone()" + TAIL,
    "other argument": "y = flat(x.numel(), -x).view(-1, 4)" + TAIL,
    "not read again": "y = self.identity(x)\nreturn ACT(y)",
    "read before": "y = same(x)\nz = x * 2\nreturn ACT(y) + z",
    "bound again": "y = same(x)\nx = x * 2" + TAIL,
    "alias bound again": "y = same(x)\nwith torch.no_grad():\n    y = y * 2" + TAIL,
    "shape": "y = ACT(same(x))\nreturn y.view(x.shape) * len(x)",
    "other branch": "y = x\nif self.training:\n    y = x * 2\nelse:\n    y = ACT(y)\nreturn y",
    "in a branch": "if not self.training:\n    x = ACT(self.drop(x))\nreturn x",
    "in a loop": "for _ in range(3):\n    x = ACT(self.skip(x))\nreturn x",
    "each item": "ys = []\nfor y in (x * 2, -x):\n    ys.append(ACT(y))\nreturn torch.cat(ys)",
    "each item of a list": XS + "return sum([t * 2 + ACT(t) for t in xs])",
    "each item of a copy": XS + "ts = [t for t in xs]" + EACH,
    "each item of each list": XS + "return sum([ACT(t) for ts in [xs, [-x]] for t in ts])",
    "each appended item": XS + "ts = []\nfor u in xs:\n    ts.append(u)" + EACH,
    "new tensors from items": XS + "return sum([ACT(doubled(t)) for t in xs]) + xs[0]",
    "new tensors from neighbours": XS + "return sum([ACT(b - a) for a, b in zip(xs, xs[1:])])",
    "each yielded item": XS + "ts = (lambda us: (yield from us))(xs)" + EACH,
    "placeholders": "ts = [None] * 2\nfor i in range(2):\n    ts[i] = x - i" + EACH,
    "other input": "return self.gate(x, -x) + x",
    "in a method": "return self.activate(-x) + x",
    "many variables": "".join(f"v{i} = x * {i}\nx = ACT(x - v{i})\n" for i in range(200))
    + "return x",
}


def model(body, form, *, in_place):
    """The activation is a layer, or a function."""
    source = MODEL + textwrap.indent(body, " " * 8) + "\n"
    if form == "layer":
        spellings = {"LAYER": f"nn.ReLU({in_place})", "ACT": "self.act", "INNER": "self.inner"}
        for old, new in spellings.items():
            source = source.replace(old, new)
        return source
    source = source.replace("LAYER", "None").replace("INNER", "ACT")
    while (start := source.find("ACT(")) >= 0:
        end = closing_parenthesis(source, start + 3)
        source = f"{source[:start]}F.relu(({source[start + 4 : end]}), {in_place}{source[end:]}"
    return source


def closing_parenthesis(text, opening):
    depth = 0
    for index in range(opening, len(text)):
        depth += {"(": 1, ")": -1}.get(text[index], 0)
        if depth == 0:
            return index
    raise ValueError(text[opening:])


def rule(form, **action):
    return {"match": {"type": "nn.ReLU" if form == "layer" else "F.relu"}, **action}


def copying(form):
    """A replacement that differs only in leaving its input alone."""
    replacement = {"layer": "nn.LeakyReLU(0.0)"} if form == "layer" else {"call": "$0.clamp(0)"}
    return rule(form, replace=replacement)


@pytest.fixture
def output(tmp_path):
    def run(source):
        torch.manual_seed(0)
        with torch.no_grad():
            return imported(source, tmp_path).Net().eval()(torch.randn(8, 4))

    return run


FORMS = pytest.mark.parametrize("form", ["layer", "function"])
NOTICED = SURE | POSSIBLE


@FORMS
@pytest.mark.parametrize("case", NOTICED)
def test_an_overwrite_that_matters_is_not_lost(graftd, output, case, form):
    source = model(NOTICED[case], form, in_place=True)
    assert not torch.equal(output(source), output(model(NOTICED[case], form, in_place=False)))
    reply = graftd.rewrite(source, rules=[copying(form)])
    assert codes(reply) == ["in-place-effect"]
    is_left = case in SURE or form == "function"
    assert torch.equal(output(reply["code"]), output(source)) == is_left


@FORMS
@pytest.mark.parametrize("case", NOTICED)
def test_a_new_overwrite_that_matters_warns(graftd, output, case, form):
    source = model(NOTICED[case], form, in_place=False)
    reply = graftd.rewrite(source, rules=[rule(form, set_args={"inplace": True})])
    assert not torch.equal(output(reply["code"]), output(source))
    assert codes(reply) == ["result-mutated"]


@FORMS
@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("case", HARMLESS)
def test_an_overwrite_that_nothing_sees_is_edited(graftd, output, case, in_place, form):
    source = model(HARMLESS[case], form, in_place=in_place)
    edit = copying(form) if in_place else rule(form, set_args={"inplace": True})
    reply = graftd.rewrite(source, rules=[edit])
    assert reply["changed"]
    assert codes(reply) == []
    assert torch.equal(output(reply["code"]), output(source))


@pytest.mark.parametrize(
    "body",
    [
        "a, b = x.chunk(2)\nreturn ACT(a) * b",
        "xs = [x]\nxs[0] = ACT(xs[0])\nreturn xs[0]",
        XS + "for i in range(3):\n    xs[i] = ACT(xs[i])\nreturn sum(xs)",
        XS + "ys = [-t for t in xs]\nreturn sum([ACT(a) + b for a, b in zip(xs, ys)])",
    ],
)
def test_a_layer_on_one_item_is_edited(graftd, output, body):
    source = model(body, "layer", in_place=True)
    reply = graftd.rewrite(source, rules=[copying("layer")])
    assert reply["changed"]
    assert codes(reply) == []
    assert torch.equal(output(reply["code"]), output(source))


@pytest.mark.parametrize(
    "body",
    ["return self.dense(x) + x", "y = x\nfor step in self.dense:\n    y = step(y)\nreturn y + x"],
)
@pytest.mark.parametrize(
    ("before", "is_noticed"),
    [
        ("nn.Identity()", True),
        ("nn.Dropout(), Skip()", True),
        ("nn.Sequential(nn.Flatten())", True),
        ("nn.Identity(), nn.Linear(4, 4), Skip()", False),
    ],
)
def test_an_input_passes_the_children_before_the_layer(graftd, output, body, before, is_noticed):
    def built(in_place):
        source = model(body, "layer", in_place=in_place)
        return source.replace("Skip(), nn.Linear(4, 4))", f"{before}, nn.ReLU({in_place}))")

    assert torch.equal(output(built(True)), output(built(False))) != is_noticed
    reply = graftd.rewrite(built(True), rules=[copying("layer")])
    assert codes(reply) == ["in-place-effect"] * is_noticed
    assert torch.equal(output(reply["code"]), output(built(True)))


def test_a_loop_that_keeps_some_results_is_edited_with_a_warning(graftd, output):
    body = (
        "taps = []\nfor index, step in enumerate(self.dense):\n    x = step(x)\n"
        "    if index == 0:\n        taps.append(x)\nreturn taps[0]"
    )
    source = model(body, "layer", in_place=True).replace(
        "Skip(), nn.Linear(4, 4))", "nn.Linear(4, 4), nn.ReLU(True))"
    )
    reply = graftd.rewrite(source, rules=[copying("layer")])
    assert not torch.equal(output(reply["code"]), output(source))
    assert codes(reply) == ["in-place-effect"]
