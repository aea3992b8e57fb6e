"""The pieces of generated networks. All values are batches of four features.

A step is a form, whose layers come from an origin, and whose code stands in a host. In a form,
`<dense>`, `<act>` and `<norm>` each build a new layer, and `<any>` one of the kind that the rule
seeks. `#` is the step's number, which keeps its names apart.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    """`top` stands at the top of the file, and `methods` in the class. `weight` is how often it is
    drawn: forms that an edit may have to leave are rarer."""

    group: str
    init: str
    forward: str
    top: str = ""
    methods: str = ""
    weight: float = 1
    torch_only: bool = False


LAYERS = {
    "dense": ("Linear", ["4, 4", "4, 4", "4, 4, bias=True", "in_features=4, out_features=4"]),
    "act": ("ReLU", [""]),
    "norm": ("LayerNorm", ["(4,)", "(4,), eps=1e-3"]),
}

_PAIR = "self.fc# = <dense>\nself.act# = <act>\n"
_RUN_PAIR = "x = self.act#(self.fc#(x))"
_RUN_BODY = "x = self.body#(x)"
_ONE = "self.fc# = <dense>\nself.one# = <any>\n"
_RUN_ONE = "x = self.one#(self.fc#(x))"
_SCALE = "def scale#(layer, inputs, output):\n    return output * 1.5 + 0.125"
_START = (
    "nn.init.eye_(m.weight)\n{0}if m.bias is not None:\n{0}    nn.init.constant_(m.bias, -0.125)"
)

FORMS = {
    "attributes": Form("plain", _PAIR, _RUN_PAIR, weight=3),
    "statements": Form(
        "plain",
        _PAIR + "self.norm# = <norm>",
        "y = self.fc#(x)\ny = self.norm#(y)\ny = self.act#(y)\nx = x - y",
        weight=2,
    ),
    "variable": Form(
        "plain", "fc = <dense>\none = <any>\nself.fc# = fc\nself.one# = one", _RUN_ONE
    ),
    "unpacked": Form("plain", "self.fc#, self.one# = <dense>, <any>", _RUN_ONE),
    "branch": Form(
        "plain",
        "self.fc# = <dense>\nself.one# = <any> if WIDE else None",
        "x = self.fc#(x)\nif self.one# is not None:\n    x = self.one#(x)",
    ),
    "loop": Form("plain", _PAIR, "for _ in range(2):\n    x = self.act#(self.fc#(x)) - x"),
    "function": Form("plain", "self.fc# = <dense>", "x = F.relu(self.fc#(x)) - x"),
    "held_function": Form(
        "helpers", "self.fc# = <dense>\nself.fn# = F.relu", "x = self.fn#(self.fc#(x))", weight=0.5
    ),
    "function_in_helper": Form(
        "helpers",
        "self.fc# = <dense>",
        "x = gate#(self.fc#(x))",
        top="def gate#(y):\n    return F.relu(y) - y * 0.25",
        weight=0.5,
    ),
    "run_by_helper": Form(
        "helpers",
        _ONE,
        "x = through#(self.one#, self.fc#(x))",
        top="def through#(layer, y):\n    return layer(y) - y * 0.25",
    ),
    "built_by_helper": Form(
        "helpers",
        "self.body# = unit#()",
        _RUN_BODY,
        top="def unit#():\n    return nn.Sequential(<dense>, <act>)",
    ),
    "width_read": Form(
        "helpers",
        _PAIR + "self.out# = nn.Linear(self.fc#.out_features, 4)",
        "x = self.out#(self.act#(self.fc#(x)))",
    ),
    "sequential": Form(
        "containers", "self.body# = nn.Sequential(<dense>, <norm>, <act>, <dense>)", _RUN_BODY
    ),
    "nested_sequential": Form(
        "containers", "self.body# = nn.Sequential(nn.Sequential(<dense>, <act>), <any>)", _RUN_BODY
    ),
    "appended": Form(
        "containers",
        "layers = []\nfor _ in range(2):\n    layers.append(<dense>)\n    layers += [<act>]\n"
        "self.body# = nn.Sequential(*layers)",
        _RUN_BODY,
    ),
    "grown": Form(
        "containers",
        "self.body# = nn.Sequential(<dense>)\nself.body#.append(<any>)",
        _RUN_BODY,
    ),
    "ordered_dict": Form(
        "containers",
        'self.body# = nn.Sequential(OrderedDict([("fc", <dense>), ("one", <any>)]))',
        _RUN_BODY,
    ),
    "layer_list": Form(
        "containers",
        "self.body# = nn.ModuleList([<dense>, <act>, <any>])",
        "for layer in self.body#:\n    x = layer(x)",
    ),
    "comprehension": Form(
        "containers",
        "self.fcs# = nn.ModuleList([<dense> for _ in range(2)])\n"
        "self.acts# = nn.ModuleList([<act> for _ in range(2)])",
        "for fc, act in zip(self.fcs#, self.acts#):\n    x = act(fc(x))",
    ),
    "indexed": Form(
        "containers",
        "self.body# = nn.ModuleList([<dense>, <any>])",
        "x = self.body#[1](self.body#[0](x))",
    ),
    "layer_dict": Form(
        "containers",
        'self.body# = nn.ModuleDict({"fc": <dense>, "one": <any>})',
        'x = self.body#["one"](self.body#["fc"](x))',
    ),
    "added_by_name": Form(
        "containers", 'self.add_module("fc#", <dense>)\nsetattr(self, "one#", <any>)', _RUN_ONE
    ),
    "called_twice": Form(
        "sharing",
        _ONE + "self.out# = <dense>",
        "x = self.one#(self.fc#(x))\nx = self.one#(self.out#(x))",
    ),
    "two_names": Form(
        "sharing",
        "self.fc# = <dense>\nself.one# = self.again# = <any>",
        "x = self.again#(self.fc#(self.one#(x)))",
    ),
    "twice_in_container": Form(
        "sharing", "one = <any>\nself.body# = nn.Sequential(<dense>, one, <dense>, one)", _RUN_BODY
    ),
    "attribute_and_container": Form(
        "sharing",
        "self.one# = <any>\nself.body# = nn.Sequential(<dense>, self.one#, <dense>)",
        "x = self.one#(self.body#(x))",
    ),
    "passed_to_blocks": Form(
        "sharing",
        "one = <any>\nself.left# = Holder#(one)\nself.right# = Holder#(one)",
        "x = self.right#(self.left#(x))",
        top="class Holder#(nn.Module):\n    def __init__(self, inner):\n"
        "        super().__init__()\n        self.inner = inner\n\n"
        "    def forward(self, x):\n        return self.inner(x) - x * 0.25",
    ),
    "tied": Form(
        "tying",
        _PAIR + "self.out# = <dense>\nself.out#.weight = self.fc#.weight",
        "x = self.out#(self.act#(self.fc#(x)))",
        weight=1.5,
    ),
    "tied_in_method": Form(
        "tying",
        _PAIR + "self.out# = <dense>\nself.tie#()",
        "x = self.out#(self.act#(self.fc#(x)))",
        methods="def tie#(self):\n    self.out#.weight = self.fc#.weight",
    ),
    "tied_in_container": Form(
        "tying",
        "self.body# = nn.Sequential(<dense>, <act>, <dense>)\n"
        "self.body#[2].weight = self.body#[0].weight",
        _RUN_BODY,
        weight=0.5,
    ),
    "weight_norm": Form(
        "tying",
        "self.fc# = nn.utils.weight_norm(<dense>)\nself.act# = <act>",
        _RUN_PAIR,
        weight=0.5,
        torch_only=True,
    ),
    "hook": Form("hooks", _ONE + "self.one#.register_forward_hook(scale#)", _RUN_ONE, top=_SCALE),
    "pre_hook": Form(
        "hooks",
        _ONE + "self.one#.register_forward_pre_hook(shift#)",
        _RUN_ONE,
        top="def shift#(layer, inputs):\n    return (inputs[0] - 0.25,)",
    ),
    "hook_that_keeps": Form(
        "hooks",
        _ONE + "self.seen# = {}\nself.one#.register_forward_hook(self.keep#)",
        _RUN_ONE + '\nx = x + self.seen#["output"] * 0.25',
        methods='def keep#(self, layer, inputs, output):\n    self.seen#["output"] = output * 1',
        torch_only=True,
    ),
    "hooks_in_container": Form(
        "hooks",
        "self.body# = nn.Sequential(<dense>, <act>)\nfor layer in self.body#:\n"
        "    layer.register_forward_hook(scale#)",
        _RUN_BODY,
        top=_SCALE,
        weight=0.5,
    ),
    "init_by_type": Form(
        "init",
        _PAIR
        + "for m in self.modules():\n    if isinstance(m, nn.Linear):\n        "
        + _START.format(" " * 8),
        _RUN_PAIR,
        weight=1.5,
    ),
    "init_by_apply": Form(
        "init",
        "self.body# = nn.Sequential(<dense>, <act>)\nself.apply(self.start#)",
        _RUN_BODY,
        methods="def start#(self, m):\n    if isinstance(m, nn.Linear):\n        "
        + _START.format(" " * 8),
    ),
    "init_by_name": Form(
        "init",
        _PAIR + "self.apply(start#)",
        _RUN_PAIR,
        top='def start#(m):\n    if type(m).__name__ == "Linear":\n        '
        + _START.format(" " * 8),
        weight=0.5,
    ),
    "init_directly": Form("init", _PAIR + "nn.init.eye_(self.fc#.weight)", _RUN_PAIR),
    "init_of_bias": Form(
        "init", _PAIR + "nn.init.constant_(self.fc#.bias, -0.125)", _RUN_PAIR, weight=0.3
    ),
    "layer_in_place": Form(
        "in_place",
        "self.fc# = <dense>\nself.act# = nn.ReLU(inplace=True)",
        _RUN_PAIR,
        torch_only=True,
    ),
    "residual_in_place": Form(
        "in_place", _PAIR, "y = self.fc#(x)\ny += x\nx = self.act#(y)", weight=1.5
    ),
    "result_overwritten": Form(
        "in_place",
        _ONE,
        "x = self.fc#(x)\ny = self.one#(x)\ny.mul_(1.5)\nx = y - x",
        weight=0.4,
        torch_only=True,
    ),
    "overwrite_relied_on": Form(
        "in_place",
        "self.fc# = <dense>\nself.act# = nn.ReLU(inplace=True)",
        "x = self.fc#(x)\ny = x.view(-1, 4)\nx = self.act#(y) + x",
        weight=0.3,
        torch_only=True,
    ),
    "function_in_place": Form(
        "in_place",
        "self.fc# = <dense>",
        "x = F.relu(self.fc#(x), inplace=True)",
        weight=0.5,
        torch_only=True,
    ),
    "sequential_subclass": Form(
        "subclasses",
        "self.body# = Unit#()",
        _RUN_BODY,
        top="class Unit#(nn.Sequential):\n    def __init__(self):\n"
        "        super().__init__(<dense>, <act>)",
    ),
    "activation_subclass": Form(
        "subclasses",
        _PAIR + "self.own# = Clamped#()",
        "x = self.own#(self.fc#(self.act#(x)))",
        top="class Clamped#(nn.ReLU):\n    def forward(self, x):\n"
        "        return super().forward(x) - 0.125",
    ),
    "dense_subclass": Form(
        "subclasses",
        _PAIR + "self.own# = Square#(4)",
        "x = self.own#(self.act#(self.fc#(x)))",
        top="class Square#(nn.Linear):\n    def __init__(self, width, bias=True):\n"
        "        super().__init__(width, width, bias=bias)",
    ),
}

# How a layer of the class CLS is built from ARGS: the expression, and what it needs at the top of
# the file. KIND tells the definitions of one step apart.
ORIGINS = {
    "direct": ("nn.CLS(ARGS)", ""),
    "imported": ("CLS(ARGS)", "from torch.nn import CLS"),
    "alias": ("CLSAlias(ARGS)", "CLSAlias = nn.CLS"),
    "helper": ("make_KIND#()", "def make_KIND#():\n    return nn.CLS(ARGS)"),
    "common_helper": (
        "make_KIND(ARGS)",
        "def make_KIND(*args, **kwargs):\n    layer = nn.CLS(*args, **kwargs)\n    return layer",
    ),
    "helper_with_default": (
        "build_KIND#()",
        "def build_KIND#(kind=nn.CLS):\n    return kind(ARGS)",
    ),
    "helper_by_name": (
        'pick_KIND#("KIND")',
        'def pick_KIND#(name):\n    if name == "KIND":\n        return nn.CLS(ARGS)\n'
        "    return nn.ELU()",
    ),
    "table": (
        'LAYERS["KIND"](ARGS)',
        'LAYERS = {"dense": nn.Linear, "act": nn.ReLU, "norm": nn.LayerNorm, "other": nn.ELU}',
    ),
    "table_of_lambdas": (
        'MAKERS_KIND#["own"]()',
        'MAKERS_KIND# = {"own": lambda: nn.CLS(ARGS), "other": lambda: nn.ELU()}',
    ),
    "partial": ("bound_KIND#()", "bound_KIND# = partial(nn.CLS, ARGS)"),
    "by_name": ('getattr(nn, "CLS")(ARGS)', ""),
    "conditional": ("(nn.CLS(ARGS) if WIDE else nn.ELU())", ""),
    "parameter": ("KIND_layer#(ARGS)", ""),
}

HOSTS = ("net", "method", "block", "two_blocks", "base_class")
