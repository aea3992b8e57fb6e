"""One expression with several places: one object under many names, or layers that part ways."""

import textwrap

import pytest
import torch
from torch import nn

from conformance.oracle import torch_peer as peer
from support.rule_checks import codes, imported

SOURCE = """\
from copy import deepcopy

import torch
from torch import nn


class Holder(nn.Module):
    def __init__(self, act):
        super().__init__()
        self.act = act

    def forward(self, x):
        return self.act(x)


class Kept(Holder):
    pass


class Chosen(Holder):
    pass


class Block(nn.Sequential):
    def __init__(self, act):
        super().__init__()
        self.act = act()


def pick(plain):
    if plain:
        return nn.ReLU()
    return nn.Tanh()


class Net(nn.Module):
    def __init__(self, flag, count=2):
        super().__init__()
{}

    def forward(self, x):
{}
"""
FORWARD = "return self.a(x) + 2 * self.b(x)"
PAIR = "ls = [nn.ReLU() for _ in range(2)]\n"
ONE = "act = nn.ReLU()\n"
GELU = {"replace": {"layer": "nn.GELU()"}}

# In each, `a` is or holds a ReLU that `b` does not, for one `flag` at least.
SEVERAL = {
    "unpacked list": "self.a, self.b = [nn.ReLU() for _ in range(2)]",
    "generator": "self.a, self.b = (nn.ReLU() for _ in range(2))",
    "map": "self.a, self.b = map(lambda _: nn.ReLU(), range(2))",
    "items": PAIR + "self.a = ls[0]\nself.b = ls[1]",
    "popped": PAIR + "self.a = ls.pop()\nself.b = ls.pop()",
    "slices": PAIR + "self.a = nn.Sequential(*ls[:1])\nself.b = nn.Sequential(*ls[1:])",
    "slice and item": PAIR + "self.a = nn.Sequential(*ls[:1])\nself.b = ls[1]",
    "item and all": PAIR + "self.a = ls[0]\nself.b = nn.Sequential(*ls)",
    "keys": PAIR + "self.d = nn.ModuleDict({'a': ls[0], 'k': ls[1]})\nself.b = self.d['k']\n"
    "self.__dict__['a'] = self.d['a']",
    "containers": "self.a, self.b = [nn.Sequential(nn.ReLU()) for _ in range(2)]",
    "filled containers": "self.a, self.b = [nn.Sequential() for _ in range(2)]\n"
    "self.a.append(nn.ReLU())\nself.b.append(nn.ReLU())",
    "branch in a loop": "for i in range(2):\n    act = nn.ReLU()\n"
    "    if i:\n        self.a = act\n    else:\n        self.b = act",
    "continue": "for i in range(2):\n    act = nn.ReLU()\n"
    "    if i:\n        self.b = act\n        continue\n    self.a = act",
    "while": "ls = []\nwhile len(ls) < 2:\n    ls.append(nn.ReLU())\nself.a, self.b = ls",
    "last turn": "self.b = nn.Sequential()\nfor _ in range(2):\n"
    "    self.a = nn.ReLU()\n    self.b.append(self.a)",
    "after the loop": "self.b = nn.Sequential()\nfor _ in range(2):\n"
    "    act = nn.ReLU()\n    self.b.append(act)\nself.a = act",
    "either container": "self.a, self.b = nn.Sequential(), nn.Sequential()\nfor i in range(2):\n"
    "    (self.a if i else self.b).append(nn.ReLU())",
    "equal blocks": "act = nn.ReLU\nself.c, self.b = Block(act), Block(act)\nself.a = self.c.act",
    "repeated blocks": "self.c, self.b = [Block(nn.ReLU) for _ in range(2)]\nself.a = self.c.act",
    "copy": "self.a = nn.ReLU()\nself.b = deepcopy(self.a)",
    "original": "self.b = nn.ReLU()\nself.a = deepcopy(self.b)",
    "copied container": "self.a = nn.Sequential(nn.ReLU())\nself.b = deepcopy(self.a)",
    "copied holder": "self.a = nn.ReLU()\nself.b = deepcopy(Kept(self.a))",
    "copied block": "self.c = Block(nn.ReLU)\nself.b = deepcopy(self.c)\nself.a = self.c.act",
    "branch": ONE + "self.b = act\nif flag:\n    self.a = act\nelse:\n    self.a = nn.Tanh()",
    "early return": ONE + "self.b = act\nself.a = nn.Tanh()\nif flag:\n    return\nself.a = act",
    "conditional": ONE + "self.b = act\nself.a = act if flag else nn.Tanh()",
    "swapped": "p, q = nn.ReLU(), nn.Tanh()\nself.a, self.b = (p, q) if flag else (q, p)",
    "reassigned": "self.a = nn.ReLU()\nself.b = self.a\nself.a = nn.ReLU()",
    "sometimes reassigned": "self.a = nn.ReLU()\nself.b = self.a\nif flag:\n    self.a = nn.Tanh()",
    "shortened list": "self.b = nn.Sequential()\nls = []\nfor _ in range(2):\n    act = nn.ReLU()\n"
    "    ls.append(act)\n    self.b.append(act)\nls = ls[:1]\nself.a = nn.Sequential(*ls)",
    "popped before": PAIR + "self.b = ls.pop()\nself.a = nn.Sequential(*ls)",
    "rebound": "self.a, self.b = nn.Sequential(), nn.Sequential()\nfor i in range(2):\n"
    "    act = nn.ReLU()\n    self.b.append(act)\n    if i:\n        act = nn.Tanh()\n"
    "    self.a.append(act)",
    "by methods": ONE + "self.b = act\nself.a = nn.Tanh()\n"
    "def keep():\n    self.a = act\nif flag:\n    keep()",
}

# In each, whatever ReLU `b` is or holds is also in `a`.
SAME = {
    "two targets": "self.a = self.b = nn.ReLU()",
    "variable": ONE + "self.a = act\nself.b = act",
    "from a": "self.a = nn.ReLU()\nself.b = self.a",
    "from b": "self.b = nn.ReLU()\nself.a = self.b",
    "in a container": ONE + "self.a = nn.Sequential(act)\nself.b = act",
    "in many containers": ONE + "self.a = act\n"
    "self.b = nn.Sequential(*[nn.Sequential(act) for _ in range(count)])",
    "many times": "self.b = nn.ReLU()\nself.a = nn.Sequential(*[self.b for _ in range(count)])",
    "alternatives": "self.b = nn.ReLU() if flag else nn.Tanh()\nself.a = self.b",
    "helper": "self.b = pick(flag)\nself.a = self.b",
    "branches": "if flag:\n    self.b = nn.ReLU()\nelse:\n    self.b = nn.Tanh()\nself.a = self.b",
    "in one branch": "self.a = self.b = nn.Tanh()\nif flag:\n    act = nn.ReLU()\n"
    "    self.a = act\n    self.b = act",
    "tested for None": "act = nn.ReLU() if flag else None\nself.a = self.b = nn.Tanh()\n"
    "if act is not None:\n    self.a = act\n    self.b = act",
    "through a list": "ls = nn.ModuleList(nn.ReLU() for _ in range(count))\n"
    "self.a = nn.Sequential(*ls)\nself.b = nn.Tanh()",
    "only block": "self.b = Block(nn.ReLU)\nself.a = self.b.act",
    "only copies": ONE + "self.a = nn.Sequential(*(deepcopy(act) for _ in range(count)))\n"
    "self.b = nn.Tanh()",
    "all and item": PAIR + "self.a = nn.Sequential(*ls)\nself.b = ls[1]",
    "last child": "self.a = nn.Sequential(*(nn.ReLU() for _ in range(count)))\nself.b = self.a[-1]",
    "appended": "ls = []\nfor _ in range(count):\n    ls.append(nn.ReLU())\n"
    "self.a = nn.Sequential(*ls)\nself.b = ls[0]",
    "each turn": "self.a, self.b = nn.Sequential(), nn.Sequential()\nfor _ in range(count):\n"
    "    act = nn.ReLU()\n    self.a.append(act)\n    self.b.append(act)",
}


def network(constructor, forward=FORWARD):
    return SOURCE.format(*(textwrap.indent(code, " " * 8) for code in (constructor, forward)))


def relus_in(layer):
    return {inner for inner in layer.modules() if type(inner) is nn.ReLU}


def assert_parts_ways(source, folder):
    networks = [imported(source, folder).Net(flag) for flag in (True, False)]
    assert any(relus_in(net.a) for net in networks)
    assert any(relus_in(net.b) - relus_in(net.a) for net in networks)


def assert_equals_live_edit(source, reply, folder):
    """Every ReLU in `a` computes GELU, under whatever name it is called."""
    assert (reply["changed"], codes(reply)) == (True, [])
    x = peer.tensor(8, 4)
    for flag in (True, False):
        live = imported(source, folder).Net(flag)
        for layer in relus_in(live.a):
            layer.forward = nn.functional.gelu
        assert torch.equal(imported(reply["code"], folder).Net(flag)(x), live(x))


def rewrite(graftd, source, match, action=GELU, **options):
    return graftd.rewrite(source, rules=[{"match": match, **action}], **options)


@pytest.mark.parametrize("form", SEVERAL)
def test_layers_that_an_attribute_tells_apart_are_left(graftd, tmp_path, form):
    source = network(SEVERAL[form])
    assert_parts_ways(source, tmp_path)
    reply = rewrite(graftd, source, {"type": "nn.ReLU", "attr": "a"})
    assert codes(reply) == ["shared-site"]
    x = peer.tensor(8, 4)
    for flag in (True, False):
        old, new = (imported(code, tmp_path).Net(flag) for code in (source, reply["code"]))
        assert torch.equal(new.b(x), old.b(x))


@pytest.mark.parametrize("form", SAME)
def test_layer_under_two_names_is_edited(graftd, tmp_path, form):
    source = network(SAME[form])
    reply = rewrite(graftd, source, {"type": "nn.ReLU", "attr": "a"})
    assert_equals_live_edit(source, reply, tmp_path)


@pytest.mark.parametrize("kept", ["lambda x: other(x)", "torch.compile(other)"])
def test_layer_with_no_attribute_is_left(graftd, kept):
    source = network(f"self.a, other = [nn.ReLU() for _ in range(2)]\nself.b = {kept}")
    reply = rewrite(graftd, source, {"type": "nn.ReLU", "attr": "a"})
    assert (reply["diff"], codes(reply)) == ("", ["shared-site"])


UNPACKED = network(SEVERAL["unpacked list"])


def test_layers_that_all_match_are_edited(graftd, tmp_path):
    reply = rewrite(graftd, UNPACKED, {"type": "nn.ReLU", "attr": ["a", "b"]})
    net = imported(reply["code"], tmp_path).Net(True)
    assert (type(net.a), type(net.b), codes(reply)) == (nn.GELU, nn.GELU, [])


@pytest.mark.parametrize(
    "action",
    [
        {"erase": True},
        {"set_args": {"inplace": False}},
        {"replace": {"call": "torch.tanh($0)"}},
        {"insert_before": {"call": "$0 + 1"}},
        {"insert_after": {"layer": "nn.Tanh()"}},
    ],
)
def test_every_action_leaves_them(graftd, action):
    reply = rewrite(graftd, UNPACKED, {"type": "nn.ReLU", "attr": "a"}, action)
    assert (reply["diff"], codes(reply)) == ("", ["shared-site"])


def test_forbid_counts_them(graftd):
    match = {"type": "nn.ReLU", "attr": "a"}
    reply = rewrite(graftd, UNPACKED, match, {"forbid": "no ReLU here"}, status=422)
    assert codes(reply) == ["forbidden"]


def test_other_arguments_give_no_warning(graftd):
    reply = rewrite(graftd, UNPACKED, {"type": "nn.ReLU", "attr": "a", "args": {"inplace": True}})
    assert (reply["diff"], codes(reply)) == ("", [])


@pytest.mark.parametrize(
    "constructor",
    [
        PAIR + "self.a = Chosen(ls[0])\nself.b = Kept(ls[1])",
        "self.a, self.b = [(Kept if i else Chosen)(nn.ReLU()) for i in range(2)]",
        ONE + "self.b = Kept(act)\nself.a = Chosen(act) if flag else nn.Tanh()",
    ],
)
@pytest.mark.parametrize("by_option", [False, True])
def test_layers_that_a_class_tells_apart_are_left(graftd, tmp_path, constructor, by_option):
    source = network(constructor)
    assert_parts_ways(source, tmp_path)
    match, options = ({}, {"class": "Chosen"}) if by_option else ({"class": "Chosen"}, {})
    reply = rewrite(graftd, source, {"type": "nn.ReLU", **match}, **options)
    assert (reply["diff"], codes(reply)) == ("", ["shared-site"])


@pytest.mark.parametrize(
    "constructor",
    [
        ONE + "self.a = Chosen(act)\nself.b = Kept(act)",
        "act = pick(flag)\nself.a = Chosen(act)\nself.b = Kept(act)",
        "self.a, self.b = nn.Sequential(), nn.Sequential()\nfor _ in range(count):\n"
        "    act = nn.ReLU()\n    self.a.append(Chosen(act))\n    self.b.append(Kept(act))",
    ],
)
def test_layer_in_two_classes_is_edited(graftd, tmp_path, constructor):
    source = network(constructor)
    reply = rewrite(graftd, source, {"type": "nn.ReLU", "class": "Chosen"})
    assert_equals_live_edit(source, reply, tmp_path)


@pytest.mark.parametrize("link", [0, 1])
def test_chains_that_an_attribute_tells_apart_are_left(graftd, link):
    chain = [{"type": "nn.Tanh"}, {"type": "nn.ReLU"}]
    chain[link]["attr"] = "a"
    source = network("self.a, self.b = [nn.Sequential(nn.Tanh(), nn.ReLU()) for _ in range(2)]")
    reply = rewrite(graftd, source, {"chain": chain})
    assert (reply["diff"], codes(reply)) == ("", ["shared-site"])


BY_CALL = {"type": "nn.ReLU", "attr": "a", "function": "forward"}


def test_match_by_call_edits_one_of_them(graftd, tmp_path):
    reply = rewrite(graftd, UNPACKED, BY_CALL)
    assert_equals_live_edit(UNPACKED, reply, tmp_path)


def test_call_that_may_be_of_either_is_left(graftd):
    forward = "for layer in (self.a, self.b):\n    x = layer(x)\nreturn x"
    reply = rewrite(graftd, network(SEVERAL["unpacked list"], forward), BY_CALL)
    assert (reply["diff"], codes(reply)) == ("", ["undecided-match"])
