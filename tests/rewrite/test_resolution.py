"""Each way in which a layer can reach the call that runs it, and what is recorded on the way."""

import textwrap

import pytest

from support.resolution import Resolution, short

PRELUDE = """\
import copy, dataclasses, enum, functools, itertools, sys, types, typing
from collections import OrderedDict, defaultdict
from functools import partial
import torch
from torch import nn
"""


def network(init, outside="", forward="return self.act(x)", parameters=""):
    def indented(text):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * 8)

    return Resolution(
        f"{PRELUDE}{textwrap.dedent(outside)}\n"
        f"class Net(nn.Module):\n    def __init__(self, {parameters}):\n"
        f"        super().__init__()\n{indented(init)}\n"
        f"    def forward(self, x):\n{indented(forward)}\n"
    )


TABLE = 'ACTS = {"relu": nn.ReLU, "tanh": nn.Tanh}\n'
RELU = {"ReLU()"}
BOTH = {"ReLU()", "Tanh()"}

# What `self.act` may be, after this constructor and with this code above the class.
FORMS = {
    "direct": (RELU, "self.act = nn.ReLU()", ""),
    "full name": (RELU, "self.act = torch.nn.modules.activation.ReLU()", ""),
    "import alias": (RELU, "self.act = R()", "from torch.nn import ReLU as R"),
    "star import": (RELU, "self.act = ReLU()", "from torch.nn import *"),
    "local import": (RELU, "import torch.nn as n\nself.act = n.ReLU()", ""),
    "module alias": (RELU, "self.act = Act()", "Act = nn.Tanh\nAct = nn.ReLU"),
    "shadowed": (RELU, "Tanh = nn.ReLU\nself.act = Tanh()", "from torch.nn import Tanh"),
    "optional import": (
        RELU,
        "self.act = ReLU()",
        "try:\n    from torch.nn import ReLU\nexcept ImportError:\n    ReLU = None",
    ),
    "none default": (
        RELU,
        "self.act = make()",
        "def make(act=None):\n    if act is None:\n        act = nn.ReLU\n    return act()",
    ),
    "or default": (
        RELU,
        "self.act = make(nn.ReLU)",
        "def make(act=None):\n    return (act or nn.Tanh)()",
    ),
    "per call site": (
        RELU,
        "self.other = make(nn.Tanh)\nself.act = make(nn.ReLU)",
        "def make(act):\n    return act()",
    ),
    "undecided": (BOTH, "self.act = nn.ReLU() if torch.rand(1) else nn.Tanh()", ""),
    "partial": (RELU, "self.act = partial(partial(nn.ReLU), inplace=True)()", ""),
    "lambda": (RELU, "make = lambda act=nn.ReLU: act()\nself.act = make()", ""),
    "closure": (
        RELU,
        "self.act = maker(True)()",
        """
        def maker(flag):
            act = nn.Tanh
            if flag:
                def make():
                    return act()
                act = nn.ReLU
                return make
        """,
    ),
    "table": (RELU, 'self.act = ACTS["ReLU".lower()]()', TABLE),
    "table by unknown key": (BOTH, "self.act = ACTS[input()]()", TABLE),
    "table get": (RELU, 'self.act = ACTS.get("gelu", nn.ReLU)()', TABLE),
    "table update": (RELU, 'ACTS = {}\nACTS.update(a=nn.ReLU)\nself.act = ACTS["a"]()', ""),
    "string dispatch": (
        RELU,
        'self.act = make("relu")',
        """
        def make(name):
            if name in ("tanh", "th"):
                return nn.Tanh()
            elif name == "relu":
                return nn.ReLU()
            raise ValueError(name)
        """,
    ),
    "match": (
        RELU,
        'match "relu":\n    case "a" | "relu":\n        self.act = nn.ReLU()\n'
        "    case _:\n        self.other = nn.Tanh()",
        "",
    ),
    "getattr": (RELU, 'self.act = getattr(nn, "Re" + "LU")()', ""),
    "getattr by prefix": (
        {"Softmax()", "Softmax2d()"},
        'self.act = getattr(nn, f"Softmax{input()}")()',
        "",
    ),
    "import_module": (
        RELU,
        'self.act = load("torch.nn").ReLU()',
        "from importlib import import_module as load",
    ),
    "globals": (RELU, 'self.act = globals()["Act"]()', "Act = nn.ReLU"),
    "this module": (RELU, 'self.act = getattr(sys.modules[__name__], "A")()', "A = nn.ReLU"),
    "registry": (
        RELU,
        'self.act = MAKERS["relu"]()',
        """
        MAKERS = {}
        def register(function):
            MAKERS[function.__name__] = function
            return function
        @register
        def relu():
            return nn.ReLU()
        @register
        def tanh():
            return nn.Tanh()
        """,
    ),
    "registry object and config dict": (
        RELU,
        'self.act = ACTS.build(dict(type="relu", inplace=True))',
        """
        class Registry:
            def __init__(self):
                self._classes = {}
            def add(self, name, cls):
                self._classes[name] = cls
            def build(self, cfg):
                args = cfg.copy()
                return self._classes[args.pop("type")](**args)
        ACTS = Registry()
        for name, cls in [("relu", nn.ReLU), ("tanh", nn.Tanh)]:
            ACTS.add(name, cls)
        """,
    ),
    "instantiating table": (
        BOTH,
        "self.act = ACT2FN[input()]",
        """
        class Instantier(OrderedDict):
            def __getitem__(self, key):
                content = super().__getitem__(key)
                cls, kwargs = content if isinstance(content, tuple) else (content, {})
                return cls(**kwargs)
        ACT2FN = Instantier({"relu": (nn.ReLU, {"inplace": True}), "tanh": nn.Tanh})
        """,
    ),
    "decorator": (
        RELU,
        "self.act = make()",
        """
        def with_relu(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                kwargs.setdefault("act", nn.ReLU)
                return function(*args, **kwargs)
            return wrapper
        @with_relu
        def make(act=nn.Tanh):
            return act()
        """,
    ),
    "kwargs": (
        RELU,
        "self.act = outer(act=nn.ReLU, w=3)",
        "def outer(**kw):\n    return inner(**kw)\ndef inner(w, act=nn.Tanh):\n    return act()",
    ),
    "dataclass": (
        RELU,
        "self.act = dataclasses.replace(Config(3), act=nn.ReLU).act()",
        "@dataclasses.dataclass\nclass Config:\n    width: int\n    act: type = nn.Tanh",
    ),
    "dataclass factory": (
        RELU,
        "self.act = Config().acts[0]()",
        "@dataclasses.dataclass(frozen=True)\nclass Config:\n"
        "    acts: list = dataclasses.field(default_factory=lambda: [nn.ReLU])",
    ),
    "named tuple": (
        RELU,
        "_, act = Config(3)\nself.act = act()",
        "class Config(typing.NamedTuple):\n    width: int\n    act: type = nn.ReLU",
    ),
    "namedtuple": (
        RELU,
        "self.act = Row(3, nn.ReLU, nn.Tanh).act()",
        'from collections import namedtuple\nRow = namedtuple("Row", "width, act gate")',
    ),
    "subclass of a namedtuple with defaults": (
        RELU,
        "self.act = Row(3)[1]()",
        "import collections\n"
        'class Row(collections.namedtuple("Row", ["width", "act"], defaults=[nn.ReLU])): pass',
    ),
    "constructor inherited from a dataclass": (
        RELU,
        "self.act = Narrow().act()",
        """
        @dataclasses.dataclass
        class Config:
            width: int
            act: type
        class Narrow(Config):
            def __init__(self):
                super().__init__(3, nn.ReLU)
        """,
    ),
    "keywords of a partial": (
        RELU,
        'self.act = partial(partial(print, act=nn.ReLU), gate=nn.Tanh).keywords["act"]()',
        "",
    ),
    "table that may be taken for an enum": (
        RELU,
        'self.act = (ACTS("relu") if isinstance(ACTS, enum.EnumMeta) else ACTS["relu"])()',
        TABLE,
    ),
    "membership": (
        RELU,
        "act = ACTS[input()]\nif act not in SMOOTH:\n    self.act = act()",
        TABLE + "SMOOTH = {nn.Tanh, nn.GELU}",
    ),
    "class that is no function": (
        RELU,
        "for act in (nn.ReLU, lambda: nn.Tanh()):\n"
        "    if not isinstance(act, types.FunctionType):\n        self.act = act()",
        "",
    ),
    "letters of a word": (
        RELU,
        'for letter in "tr":\n    self.act = {"r": nn.ReLU, "t": nn.Tanh}[letter]()',
        "",
    ),
    "table in a costly helper": (
        RELU,
        "check(1, {})\n" * 40 + 'self.act = check("relu", {"relu": lambda: nn.ReLU})()()',
        "def check(key, options):\n" + "    len(options)\n" * 100 + "    return options.get(key)",
    ),
    "enum": (
        RELU,
        "self.act = Act.RELU.value()",
        "class Act(enum.Enum):\n    RELU = nn.ReLU\n    TANH = nn.Tanh",
    ),
    "namespace": (RELU, "self.act = types.SimpleNamespace(act=nn.ReLU).act()", ""),
    "class variable": (
        RELU,
        "self.act = Sub().make()",
        """
        class Base:
            kind = nn.Tanh
            @classmethod
            def make(cls):
                return cls.kind()
        class Sub(Base):
            kind = nn.ReLU
        """,
    ),
    "property": (
        RELU,
        "self.act = Config().kind()",
        "class Config:\n    @property\n    def kind(self):\n        return nn.ReLU",
    ),
    "generator": (
        RELU,
        "self.act = list(steps())[1]",
        "def steps():\n    yield nn.Tanh()\n    yield nn.ReLU()",
    ),
    "unpacking": (RELU, "_, *rest, self.act = nn.Tanh(), 1, 2, nn.ReLU()", ""),
    "zip": (RELU, 'self.act = dict(zip("a b".split()[:0] + ["a"], [nn.ReLU]))["a"]()', ""),
    "deepcopy": (RELU, "self.act = copy.deepcopy(nn.ReLU()).eval()", ""),
    "setattr": (RELU, 'setattr(self, "act", nn.ReLU())', ""),
    "add_module": (RELU, 'self.add_module("a%s" % "ct", nn.ReLU())', ""),
    "overwritten": (RELU, "self.act = nn.Tanh()\nself.act = nn.ReLU()", ""),
    "carried by a loop": (
        BOTH,
        "act = nn.ReLU\nfor _ in range(9):\n    self.act = act()\n    act = nn.Tanh",
        "",
    ),
    "flag of a loop": (
        BOTH,
        "first = True\nwhile input():\n    self.act = nn.ReLU() if first else nn.Tanh()\n"
        "    first = False",
        "",
    ),
    "break": (
        BOTH,
        "for _ in [1]:\n    act = nn.ReLU\n    if input():\n        break\n    act = nn.Tanh\n"
        "self.act = act()",
        "",
    ),
    "exception": (
        BOTH,
        "try:\n    act = nn.ReLU\n    input()\n    act = nn.Tanh\nexcept OSError:\n    pass\n"
        "self.act = act()",
        "",
    ),
    "early return": (
        BOTH,
        "self.act = nn.ReLU()\nif input():\n    return\nself.act = nn.Tanh()",
        "",
    ),
    "function": ({"relu"}, "self.act = nn.functional.relu", ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_attribute_is_followed(form):
    expected, init, outside = FORMS[form]
    found = network(init, outside)
    assert found.callees("self.act") - {"<data>"} == expected
    assert found.gaps == []


STEPS = "self.steps = nn.ModuleList([nn.ReLU(), nn.Tanh()])"
CALLS = {
    "loop": (BOTH, STEPS, "for step in self.steps:\n    step(x)", "step"),
    "enumerate": (BOTH, STEPS, "for i, step in enumerate(self.steps):\n    step(x)", "step"),
    "zip": (BOTH, STEPS, "[step(y) for step, y in zip(self.steps, x)]", "step"),
    "index": (RELU, STEPS, "self.steps[-2](x)", "self.steps[-2]"),
    "unknown index": (BOTH, STEPS, "self.steps[x](x)", "self.steps[x]"),
    "slice": (RELU, STEPS, "for step in self.steps[:1]:\n    step(x)", "step"),
    "dict": (
        RELU,
        'self.steps = nn.ModuleDict({"a": nn.ReLU()})\nself.steps["b"] = nn.Tanh()',
        'self.steps["a"](x)',
        'self.steps["a"]',
    ),
    "named child": (
        RELU,
        'self.steps = nn.Sequential(OrderedDict([("a", nn.ReLU()), ("b", nn.Tanh())]))',
        "self.steps.a(x)",
        "self.steps.a",
    ),
    "numbered attributes": (
        RELU,
        'self.head = nn.Tanh()\nfor i in range(3):\n    setattr(self, f"step{i}", nn.ReLU())',
        'step = getattr(self, "step{}".format(x))\nstep(x)',
        "step",
    ),
    "dead branch": (
        RELU,
        "self.on = False\nself.act = nn.ReLU()",
        "if self.on:\n    self.act(x)",
        "self.act",
    ),
}


@pytest.mark.parametrize("form", CALLS)
def test_a_callee_is_followed(form):
    expected, init, forward, callee = CALLS[form]
    assert network(init, forward=forward).callees(callee) == expected


def test_a_later_method_may_rebind_an_attribute():
    found = Resolution(f"""{PRELUDE}
class Net(nn.Module):
    def __init__(self):
        self.act = nn.ReLU()
    def forward(self, x):
        return self.act(x)
    def soften(self):
        self.act = nn.Tanh()
""")
    assert found.callees("self.act") == BOTH


def test_a_base_sees_what_its_subclasses_bind():
    found = Resolution(f"""{PRELUDE}
class Base(nn.Module):
    def forward(self, x):
        return self.act(x)
class Mixin:
    def make(self):
        return nn.Tanh()
class Left(Base):
    def make(self):
        return nn.ReLU()
class Net(Left, Mixin):
    def __init__(self):
        super(Net, self).__init__()
        self.act = self.make()
""")
    assert found.callees("self.act") == RELU
    mro = [short(name) for name in found.classes["net.Net"]["mro"]]
    assert mro == ["Net", "Left", "Base", "Module", "Mixin"]


def test_a_configuration_from_outside_may_hold_its_defaults():
    outside = "class Config(typing.NamedTuple):\n    kind: type = nn.ReLU"
    found = network("self.act = configs[0].kind()", outside, parameters="configs")
    assert found.callees("self.act") == RELU


LAYERS = "from torch import nn\n__all__ = ['Act']\nAct = nn.ReLU\nHidden = nn.Tanh\n"
IMPORTS = {
    "relative": ("from .layers.acts import Act", {}),
    "absolute": ("from pkg.layers.acts import Act", {}),
    "module": ("import pkg.layers.acts\nAct = pkg.layers.acts.Act", {}),
    "submodule": ("from .layers import acts\nAct = acts.Act", {}),
    "re-export": ("from .layers import Act", {"layers/__init__.py": "from .acts import Act"}),
    "star": ("from .layers import *", {"layers/__init__.py": "from .acts import *"}),
    "not in __all__": (
        "from torch.nn import ReLU as Hidden\nfrom .layers.acts import *\nAct = Hidden",
        {},
    ),
    "lazy package": (
        "from .layers import Act",
        {"layers/__init__.py": "if TYPE_CHECKING:\n    from .acts import *"},
    ),
    "cycle": (
        "from .layers.acts import Act\nfrom . import other",
        {"other.py": "from .net import Act, make"},
    ),
}


@pytest.mark.parametrize("root", ["pkg", "src/pkg"])
@pytest.mark.parametrize("form", IMPORTS)
def test_imports_are_followed(form, root):
    imports, more = IMPORTS[form]
    files = {
        "net.py": f"{imports}\ndef make():\n    return Act()",
        "layers/acts.py": LAYERS,
        **more,
    }
    found = Resolution({f"{root}/{path}": text for path, text in files.items()})
    assert found.call("Act")["name"] == "torch.nn.ReLU"
    assert found.callees("Act") == {"ReLU"}


def arguments(construction):
    return {each["name"]: each for each in construction["arguments"]}


def test_arguments_are_named_and_located():
    found = network("""
        conv = partial(nn.Conv2d, 3, stride=2, bias=True)
        options = {"groups": 1}
        if input():
            options["padding"] = 1
        self.act = conv(*[8, 5], bias=False, **options)
    """)
    construction = found.only("Conv2d")
    assert found.line(construction["named"]).startswith("conv = partial")
    assert {
        name: (each["value"], each["passing"], each["partial"], each["optional"])
        for name, each in arguments(construction).items()
    } == {
        "in_channels": (["3"], "position", True, False),
        "stride": (["2"], "keyword", True, False),
        "out_channels": (["8"], "*", False, False),
        "kernel_size": (["5"], "*", False, False),
        "bias": (["False"], "keyword", False, False),
        "groups": (["1"], "**", False, False),
        "padding": (["1"], "**", False, True),
    }
    assert found.line(arguments(construction)["padding"]["written"]) == 'options["padding"] = 1'


@pytest.mark.parametrize(("mapping", "flag"), [("kwargs", "external"), ("load()", "unknown")])
def test_unknown_arguments_are_flagged(mapping, flag):
    found = network(
        f"self.act = nn.ReLU(**{mapping})", "from lib import load", parameters="**kwargs"
    )
    assert [name for name in ("external", "unknown") if found.only("ReLU")[f"open_{name}"]] == [
        flag
    ]


def test_a_subclass_records_what_its_base_gets():
    outside = (
        "class Drop(nn.Dropout):\n    def __init__(self, rate):\n        super().__init__(rate / 2)"
    )
    (given,) = network("self.act = Drop(0.5)", outside).only("Drop")["base"]
    assert (given["name"], given["value"]) == ("p", ["0.25"])


def test_a_container_lists_its_children():
    found = network("""
        steps = [nn.Linear(1, 1)]
        if input():
            steps += [nn.Dropout()]
        for _ in range(3):
            steps.append(nn.Tanh())
        steps.insert(0, nn.Flatten())
        self.act = nn.Sequential(*steps, nn.ReLU())
    """)
    children = found.only("Sequential")["elements"]
    assert [(short(c["value"][0]), c["optional"], c["repeated"]) for c in children] == [
        ("Flatten()", False, False),
        ("Linear()", False, False),
        ("Dropout()", True, False),
        ("Tanh()", True, True),
        ("ReLU()", False, False),
    ]
    (place,) = found.only("Dropout")["placements"]
    assert found.constructions[place["holder"]] is found.only("Sequential")
    assert (place["kind"], place["element"]) == ("container", 2)


def test_every_consumer_of_a_class_is_listed():
    found = network(
        """
        built = nn.ReLU
        self.act = built()
        tested = nn.ReLU
        isinstance(self.act, (int, tested))
        compared = nn.ReLU
        type(self.act) is compared
        handed = nn.ReLU
        library.build({"act": partial(handed)})
        """,
        "import library\nclass Sub(nn.ReLU): pass",
    )
    assert found.uses_of_class("ReLU") == {
        "class Sub(nn.ReLU): pass": {"base"},
        "built = nn.ReLU": {"construct"},
        "tested = nn.ReLU": {"type test"},
        "compared = nn.ReLU": {"compare"},
        "type(self.act) is compared": {"compare"},
        "handed = nn.ReLU": {"escape"},
    }


def test_reads_of_a_layer_are_listed():
    found = network("""
        self.act = nn.Linear(1, 1)
        nn.init.zeros_(self.act.bias)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                layer.weight.data.zero_()
    """)
    uses = found.only("Linear")["uses"]
    assert [(use["kind"], use["name"]) for use in uses] == [("read", "bias"), ("call", None)]
    assert {use["name"] for use in found.member_uses} == {"weight"}


def test_a_default_that_every_caller_overrides_is_speculative():
    found = network("self.act = make(nn.ReLU)", "def make(act=nn.Tanh):\n    return act()")
    assert found.only("ReLU")
    assert [each["speculative"] for each in found.built_of("Tanh", speculative=True)] == [True]
    assert found.call("act")["real_callees"] == ["torch.nn.ReLU"]


COMPUTED = [
    "getattr(nn, input())",
    "nn.__dict__[input()]",
    "dict(vars(nn).items())[input()]",
    "dict(inspect.getmembers(nn))[input()]",
    "getattr(importlib.import_module(input()), input())",
    "eval(input())",
]


@pytest.mark.parametrize("maker", COMPUTED)
def test_a_computed_name_is_a_gap(maker):
    found = network(f"self.act = {maker}()", "import importlib, inspect")
    assert [gap["kind"] for gap in found.gaps] == ["computed name"]


def test_mindspore_cells_and_primitives():
    found = Resolution("""
        from mindspore import nn, ops
        from mindspore.ops import operations as P
        class Net(nn.Cell):
            def __init__(self):
                super().__init__()
                self.body = nn.SequentialCell([nn.ReLU(), nn.Tanh()])
                self.insert_child_to_cell("head", nn.Dense(1, 1))
                self.add = P.Add().shard(None)
            def construct(self, x):
                return ops.relu(self.add(self.head(x), self.body[1](x)))
    """)
    assert found.callees("self.head") == {"Dense()"}
    assert found.callees("self.body[1]") == {"Tanh()"}
    assert found.call("self.add")["callees"] == ["mindspore.ops.Add()"]
    assert found.call("ops.relu")["name"] == "mindspore.ops.relu"


def test_child_with_a_computed_name_hides_no_inherited_method():
    found = network("self.add_module(input(), nn.ReLU())\nself.register_buffer('mean', None)")
    assert "ReLU()" not in found.callees("self.register_buffer")
