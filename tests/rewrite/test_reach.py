"""What a rule reads of many files, and what it says of those that it cannot edit."""

import pytest

GELU = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
HEAD = "from torch import nn\n"


def network(name, init, parameters=""):
    return (
        f"class {name}(nn.Module):\n    def __init__(self{parameters}):\n"
        f"        super().__init__()\n        {init}\n"
    )


def codes(reply):
    return [each["code"] for each in reply["diagnostics"]]


def test_a_read_far_from_the_layer_is_found(graftd):
    files = {"n0.py": HEAD + network("N0", "self.act = nn.ReLU()")}
    for i in range(1, 4):
        inner = f"from n{i - 1} import N{i - 1}\n"
        files[f"n{i}.py"] = HEAD + inner + network(f"N{i}", f"self.part = N{i - 1}()")
    files["use.py"] = "from n3 import N3\n\ndef f():\n    return N3().part.part.part.act.inplace\n"
    reply = graftd.rewrite(files, rules=[GELU])
    assert (codes(reply), reply["complete"]) == (["attribute-read"], False)


def test_an_argument_from_a_far_caller_is_found(graftd):
    files = {"n0.py": HEAD + network("N0", "self.act = nn.ReLU(flag)", ", flag=False")}
    for i in range(1, 4):
        inner = f"from n{i - 1} import N{i - 1}\n"
        body = network(f"N{i}", f"self.part = N{i - 1}(flag)", ", flag=False")
        files[f"n{i}.py"] = HEAD + inner + body
    files["use.py"] = "from n3 import N3\n\nmodel = N3(True)\n"
    rule = {**GELU, "match": {"type": "nn.ReLU", "args": {"inplace": True}}}
    assert graftd.rewrite(files, rules=[rule])["rules"][0]["matches"] == 1


def test_a_block_that_registers_itself_elsewhere_is_given_the_class(graftd):
    files = {
        "table.py": "BLOCKS = {}\n\ndef register(cls):\n    BLOCKS[cls.__name__] = cls\n",
        "block.py": HEAD
        + "from table import register\n@register\n"
        + network("Block", "self.act = act()", ", act"),
        "net.py": HEAD
        + "from table import BLOCKS\n"
        + network("Net", "self.block = BLOCKS['Block'](nn.ReLU)"),
    }
    reply = graftd.rewrite(files, rules=[GELU])
    assert reply["files"] == {"net.py": files["net.py"].replace("ReLU", "GELU")}
    assert reply["complete"]


def test_an_edit_that_would_go_into_context_is_reported(graftd):
    block = network(
        "Block", "self.a = norm(8) if norm is not nn.BatchNorm2d else norm(4)", ", norm"
    )
    files = {
        "block.py": HEAD + block,
        "net.py": HEAD
        + "from block import Block\n"
        + network("Net", "self.b = Block(nn.BatchNorm2d)"),
    }
    rule = {"match": {"type": "nn.BatchNorm2d"}, "replace": {"layer": "nn.Identity()"}}
    reply = graftd.rewrite(files, rules=[rule], context=["block.py"])
    assert ("cannot-edit" in codes(reply), reply["complete"]) == (True, False)


@pytest.mark.parametrize(
    ("comment", "status"), [("", 422), ("  # graft: ignore[undecided-match]", 200)]
)
def test_a_ban_that_cannot_tell_fails_unless_the_line_is_excused(graftd, comment, status):
    source = HEAD + network("Net", f"self.act = getattr(nn, input())(){comment}")
    rule = {"match": {"type": "nn.ReLU"}, "forbid": "no ReLU"}
    reply = graftd.rewrite(source, rules=[rule], status=status)
    assert codes(reply) == (["undecided-match"] if status == 422 else [])


def test_a_class_is_followed_through_a_closure_in_a_registry(graftd):
    store = (
        "class Store:\n    def __init__(self):\n        self.makers = {}\n"
        "    def put(self, name, maker):\n        self.makers[name] = maker\n"
        "    def add(self, name, cls):\n        self.put(name, lambda: cls)\n"
        "    def get(self, name):\n        return self.makers[name]()\n"
    )
    files = {
        "store.py": store,
        "acts.py": HEAD + "from store import Store\nACTS = Store()\nACTS.add('relu', nn.ReLU)\n",
        "net.py": HEAD + "from acts import ACTS\n" + network("Net", "self.a = ACTS.get('relu')()"),
    }
    reply = graftd.rewrite(files, rules=[GELU])
    assert reply["files"] == {"acts.py": files["acts.py"].replace("ReLU", "GELU")}
    assert reply["complete"]


DROP = {"match": {"type": "nn.Dropout"}, "replace": {"layer": "nn.GELU()"}}
BLOCK = HEAD + network("Block", "self.body = nn.Sequential(nn.Tanh(), nn.Dropout())")


@pytest.mark.parametrize("context", [[], ["use.py"]])
def test_a_read_through_an_index_far_away_leaves_the_layer_and_warns(graftd, context):
    use = (
        HEAD
        + "from block import Block\n"
        + network("Mid", "self.block = Block()")
        + "def rate(net):\n    return net.block.body[1].p\ndef main():\n    return rate(Mid())\n"
    )
    reply = graftd.rewrite({"block.py": BLOCK, "use.py": use}, rules=[DROP], context=context)
    assert (reply["changed"], reply["complete"], codes(reply)) == (False, False, ["attribute-read"])


def test_a_callee_that_pops_its_key_is_not_dropped(graftd):
    source = (
        HEAD
        + "TABLE = {'drop': nn.Dropout}\nprint(TABLE['drop'] is nn.Dropout)\n"
        + "def build(cfg):\n    return TABLE[cfg.pop('type')](**cfg)\n"
        + network("Net", "self.a = build({'type': 'drop', 'p': 0.5})")
    )
    reply = graftd.rewrite(source, rules=[{"match": DROP["match"], "set_args": {"p": 0.25}}])
    assert "cfg.pop('type')" in reply["code"]
    assert reply["changed"] or not reply["complete"]


def test_a_layer_that_is_found_by_a_dotted_path_keeps_its_attribute(graftd):
    block = HEAD + network("Block", "self.drop = nn.Dropout()")
    block += "    def forward(self, x):\n        return self.drop(x)\n"
    use = HEAD + "from block import Block\n" + network("Mid", "self.block = Block()")
    use += "def run(x):\n    return Mid().get_submodule('block.drop')(x)\n"
    rule = {"match": DROP["match"], "erase": True}
    reply = graftd.rewrite({"block.py": block, "use.py": use}, rules=[rule])
    assert "self.drop = nn.Identity()" in reply["files"]["block.py"]


def helpers(last, count=9):
    """`f0` hands its argument on through that many files."""
    files = {
        f"h{i}.py": f"from h{i + 1} import f{i + 1}\ndef f{i}(v):\n    return f{i + 1}(v)\n"
        for i in range(count)
    }
    return files | {f"h{count}.py": f"def f{count}(v):\n    return {last}\n"}


@pytest.mark.parametrize("action", [{"erase": True}, {"replace": DROP["replace"]}])
@pytest.mark.parametrize(
    ("last", "use"),
    [
        ("v", "f0(Top()).mid.block.body[1].p"),
        ("v.mid.block.body[1].p", "f0(Top())"),
        ("v.mid.block.body[1]", "f0(Top()).p"),
        ("v['net'].mid.block.body[1].p", "f0({'net': Top()})"),
    ],
)
def test_a_read_behind_many_helpers_leaves_the_layer(graftd, last, use, action):
    files = helpers(last) | {
        "block.py": BLOCK,
        "mid.py": HEAD + "from block import Block\n" + network("Mid", "self.block = Block()"),
        "top.py": HEAD + "from mid import Mid\n" + network("Top", "self.mid = Mid()"),
        "main.py": f"from h0 import f0\nfrom top import Top\ndef main():\n    return {use}\n",
    }
    reply = graftd.rewrite(files, rules=[{"match": DROP["match"], **action}])
    assert (reply["changed"], reply["complete"], codes(reply)) == (False, False, ["attribute-read"])


@pytest.mark.parametrize("context", [[], ["use.py"]])
@pytest.mark.parametrize("taken", ["type(self.b.body[1])", "self.b.body[1].__class__"])
def test_a_layer_whose_class_is_built_again_is_left(graftd, taken, context):
    init = f"self.b = Block(); self.again = {taken}(0.3)"
    files = {"block.py": BLOCK, "use.py": HEAD + "from block import Block\n" + network("Net", init)}
    reply = graftd.rewrite(files, rules=[DROP], context=context)
    assert "block.py" not in reply["files"]
    assert ("cannot-edit" in codes(reply), reply["complete"]) == (True, False)


LOADER = """\
import importlib, pkgutil, pydoc, hydra
from torch import nn
def load(path):
    module, name = path.rsplit(".", 1)
    return getattr(importlib.import_module(module), name)
def make(path):
    return load(path)()
"""


@pytest.mark.parametrize(
    ("layer", "code"),
    [
        ("pydoc.locate('torch.nn.ReLU')()", "forbidden"),
        ("pkgutil.resolve_name('torch.nn:ReLU')()", "forbidden"),
        ("__import__('torch').nn.ReLU()", "forbidden"),
        ("pydoc.locate(kind)()", "undecided-match"),
        ("load('torch.nn.ReLU')()", "undecided-match"),
        ("make(kind)", "undecided-match"),
        ("nn.Sequential(*[make(each) for each in kind])", "undecided-match"),
        ("importlib.import_module(kind).ReLU()", "undecided-match"),
        ("hydra.utils.instantiate({'_target_': 'torch.nn.ReLU'})", "undecided-match"),
    ],
)
def test_a_ban_sees_a_class_that_is_found_by_text(graftd, layer, code):
    net = "from loader import *\n" + network("Net", f"self.act = {layer}", ", kind")
    rule = {"match": GELU["match"], "forbid": "no ReLU"}
    reply = graftd.rewrite({"loader.py": LOADER, "net.py": net}, rules=[rule], status=422)
    assert codes(reply) == [code]


@pytest.mark.parametrize(
    "code",
    [
        "def train(kind, net):\n    return load(kind)(net.parameters()).step()\n",
        network("Net", "self.a = getattr(importlib.import_module(f'.{kind}'), kind)()", ", kind"),
        network("Net", "self.a = pydoc.locate('torch.nn.Tanh')()"),
        "def is_plain(kind):\n    return kind == 'torch.nn.ReLU'\n",
    ],
)
def test_a_lookup_that_gives_no_matching_layer_is_no_warning(graftd, code):
    assert graftd.rewrite(LOADER + code, rules=[GELU])["diagnostics"] == []


def test_a_framework_that_is_sent_too_is_still_the_framework(graftd):
    files = {
        "torch/__init__.py": "from . import nn\n",
        "torch/nn/__init__.py": "from .modules.activation import ReLU\n",
        "torch/nn/modules/activation.py": "class ReLU: pass\nTABLE = {'relu': ReLU}\n",
        "torch/nn/modules/block.py": "from .activation import ReLU\ndef f():\n    return ReLU()\n",
        "net.py": HEAD + network("Net", "self.act = nn.ReLU()"),
    }
    reply = graftd.rewrite(files, rules=[GELU])
    assert reply["files"] == {"net.py": files["net.py"].replace("ReLU", "GELU")}
    (found,) = reply["diagnostics"]
    assert [(each["file"], each["line"]) for each in found["sites"]] == [
        ("torch/nn/modules/activation.py", 2),
        ("torch/nn/modules/block.py", 3),
    ]
    assert not reply["complete"]


def test_a_class_that_a_module_imports_on_first_use_is_followed(graftd):
    lazy = "def __getattr__(name):\n    if name == 'Block':\n        from .b import Block\n"
    files = {
        "pkg/__init__.py": lazy + "        return Block\n    raise AttributeError(name)\n",
        "pkg/b.py": HEAD + network("Block", "self.act = act()", ", act"),
        "net.py": HEAD + "from pkg import Block\n" + network("Net", "self.b = Block(nn.ReLU)"),
    }
    reply = graftd.rewrite(files, rules=[GELU])
    assert (reply["changed"], reply["complete"], reply.get("needs", [])) == (True, True, [])


def test_options_that_are_sorted_by_key_stay_apart(graftd):
    source = (
        HEAD
        + network("Block", "self.a = act(); self.n = norm(4)", ", act=None, norm=nn.LayerNorm")
        + "def small(**more):\n    options = dict(dict(act=nn.ReLU), **more)\n"
        + "    return Block(**{key: options.pop(key) for key in list(options) if key in KNOWN})\n"
    )
    rule = {**GELU, "match": {"type": "nn.ReLU", "attr": "n"}}
    assert graftd.rewrite(source, rules=[rule])["rules"][0]["matches"] == 0


RUN = "    def forward(self, x):\n        return self.body(x)\n"
HOLDERS = {
    "in a constructor": network("Net", "self.body = zoo.Net()") + RUN,
    "through helpers": "def inner():\n    return zoo.build()\ndef outer():\n    return inner()\n"
    + network("Net", "self.body = outer()")
    + RUN,
    "by a local import": network("Net", "from other import Net; self.body = Net()") + RUN,
    "in a base class": network("Base", "self.body = zoo.Net()") + "class Net(Base):\n" + RUN,
    "in a container": "def build():\n    return nn.Sequential(zoo.Net())\n",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_layer_of_a_library_that_was_not_sent_is_reported(graftd, holder):
    files = {"pkg/__init__.py": "", "pkg/net.py": HEAD + "import zoo\n" + HOLDERS[holder]}
    reply = graftd.rewrite(files, rules=[GELU])
    assert (codes(reply), reply["complete"]) == (["built-elsewhere"], False)
    assert len(reply["needs"]) == 1


IDLE = "; ".join(["[len(x) for x in ([], [], [], [])]"] * 100)


def test_a_costly_wrapper_still_runs_where_it_reads_the_layer(graftd):
    wrapper = (
        f"def traced(run):\n    def wrapper(self, x):\n        {IDLE}\n"
        "        print(self.last.inplace)\n        return run(self, x)\n    return wrapper\n"
    )
    names = [f"act{i}" for i in range(30)] + ["last"]
    networks = (
        network(f"N_{name}", f"self.{name} = nn.ReLU()")
        + f"    @traced\n    def forward(self, x):\n        return self.{name}(x)\n"
        for name in names
    )
    reply = graftd.rewrite({"net.py": HEAD + wrapper + "".join(networks)}, rules=[GELU])
    assert codes(reply) == ["attribute-read"]
    assert reply["files"]["net.py"].count("nn.GELU()") == 30
    assert "self.last = nn.ReLU()" in reply["files"]["net.py"]


def test_a_costly_table_still_gives_the_rule_s_class(graftd):
    table = (
        f"class Table(dict):\n    def __getitem__(self, key):\n        {IDLE}\n"
        "        return super().__getitem__(key)()\n"
        "ACTS = Table({'tanh': nn.Tanh, 'relu': nn.ReLU, 'elu': nn.ELU})\n"
    )
    networks = "".join(network(f"N{i}", "self.act = ACTS[name]", ", name") for i in range(30))
    reader = network("Last", "self.act = ACTS[name]; print(self.act.inplace)", ", name")
    assert codes(graftd.rewrite({"net.py": HEAD + table + networks}, rules=[GELU])) == []
    reply = graftd.rewrite({"net.py": HEAD + table + networks + reader}, rules=[GELU])
    assert "attribute-read" in codes(reply)
    assert not reply["changed"]


def test_a_table_that_every_constructor_fills_again_costs_once(graftd):
    loader = (
        "class Loader:\n    known = {}\n    @classmethod\n    def prepare(cls, path):\n"
        + f"        {IDLE}\n" * 10
        + "        cls.known[path] = nn.ReLU\n"
    )
    body = "Loader.prepare(path); self.act = Loader.known[path]()"
    networks = "".join(network(f"N{i}", body, ", path") for i in range(1000))
    reply = graftd.rewrite({"net.py": HEAD + loader + networks}, rules=[GELU])
    assert codes(reply) == []
    assert "cls.known[path] = nn.GELU\n" in reply["files"]["net.py"]
