"""Every action on every way to build a layer, in small networks."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from conformance.oracle import live_edits
from conformance.oracle.fixtures import read_sections
from support.rule_checks import codes, imported

HEADER, FORMS = read_sections("layer_forms.py")

MINDSPORE_SPELLINGS = {
    "import torch\nfrom torch import nn": "from mindspore import nn, ops",
    "from torch.nn import": "from mindspore.nn import",
    "torch.": "ops.",
    "nn.ModuleList": "nn.CellList",
    "nn.Module": "nn.Cell",
    "nn.Sequential": "nn.SequentialCell",
    "Linear": "Dense",
    "forward": "construct",
    "add_module": "insert_child_to_cell",
    "children()": "cells()",
    "bias": "has_bias",
    "in_features": "in_channels",
    "out_features": "out_channels",
}


def spelled(peer, value):
    """PyTorch source, or rules, as the peer spells them."""
    if isinstance(value, dict):
        return {spelled(peer, key): spelled(peer, item) for key, item in value.items()}
    if isinstance(value, list):
        return [spelled(peer, item) for item in value]
    if isinstance(value, str) and peer.NAME == "mindspore":
        for old, new in MINDSPORE_SPELLINGS.items():
            value = value.replace(old, new)
    return value


def form_source(peer, name):
    return spelled(peer, HEADER.partition("respelling.\n")[2] + FORMS[name].rstrip() + "\n")


@dataclass
class Action:
    """A rule, and the same edit of a live network as `live(peer, network, matches)`."""

    type: str
    action: dict
    live: Callable
    keeps_keys: bool = True

    @property
    def tolerated(self):
        """The warnings that it may give."""
        calls_old_layer = "$callee" in str(self.action)
        if calls_old_layer:
            return {"not-scriptable"}
        return set() if self.keeps_keys else {"checkpoint-keys-change"}

    def rule(self, peer, **match):
        return spelled(peer, {"match": {"type": self.type, **match}, **self.action})


def swap(replacement):
    return lambda peer, network, matches: live_edits.swapped(
        peer, network, matches, functools.partial(replacement, peer)
    )


def after(function):
    return lambda peer, network, matches: live_edits.followed(
        peer, network, matches, function(peer)
    )


def before(function):
    return lambda peer, network, matches: live_edits.preceded(
        peer, network, matches, function(peer)
    )


def sized_like(peer, layer, **options):
    outputs, inputs = layer.weight.shape
    new = getattr(peer.nn, spelled(peer, "Linear"))(inputs, outputs, **spelled(peer, options))
    new.weight = layer.weight
    return new


def sequence(peer, *layers):
    return getattr(peer.nn, spelled(peer, "nn.Sequential").removeprefix("nn."))(*layers)


ACTIONS = {
    "replace": Action(
        "nn.ReLU", {"replace": {"layer": "nn.Tanh()"}}, swap(lambda peer, _: peer.nn.Tanh())
    ),
    "replace_with_arguments": Action(
        "nn.ReLU",
        {"replace": {"layer": "nn.LeakyReLU(0.5)"}},
        swap(lambda peer, _: peer.nn.LeakyReLU(0.5)),
    ),
    "replace_with_call": Action(
        "nn.ReLU", {"replace": {"call": "torch.tanh($0)"}}, swap(lambda peer, _: peer.nn.Tanh())
    ),
    "replace_with_both": Action(
        "nn.ReLU",
        {"replace": {"layer": "nn.Tanh()", "call": "$new($new($0))"}},
        swap(lambda peer, _: sequence(peer, peer.nn.Tanh(), peer.nn.Tanh())),
    ),
    "replace_carrying_arguments": Action(
        "nn.Linear",
        {"replace": {"layer": "nn.Linear($layer.in_features, $layer.out_features, bias=False)"}},
        swap(lambda peer, layer: sized_like(peer, layer, bias=False)),
        keeps_keys=False,
    ),
    "wrap": Action(
        "nn.Linear",
        {"replace": {"layer": "nn.Sequential($layer, nn.Tanh())"}},
        swap(lambda peer, layer: sequence(peer, layer, peer.nn.Tanh())),
        keeps_keys=False,
    ),
    "call_around": Action(
        "nn.Linear", {"replace": {"call": "torch.tanh($callee($0))"}}, after(lambda peer: peer.tanh)
    ),
    "erase": Action("nn.ReLU", {"erase": True}, swap(lambda peer, _: peer.nn.Identity())),
    "set_args": Action(
        "nn.Linear",
        {"set_args": {"bias": "False"}},
        swap(lambda peer, layer: sized_like(peer, layer, bias=False)),
        keeps_keys=False,
    ),
    "call_after": Action(
        "nn.Linear", {"insert_after": {"call": "torch.tanh($0)"}}, after(lambda peer: peer.tanh)
    ),
    "call_before": Action(
        "nn.Linear", {"insert_before": {"call": "$0 * 0.5"}}, before(lambda _: lambda x: x * 0.5)
    ),
    "layer_after": Action(
        "nn.Linear", {"insert_after": {"layer": "nn.Tanh()"}}, after(lambda peer: peer.tanh)
    ),
    "layer_before": Action(
        "nn.ReLU",
        {"insert_before": {"layer": "nn.Sigmoid()"}},
        before(lambda peer: peer.nn.Sigmoid()),
    ),
    "same_class_after": Action(
        "nn.ReLU",
        {"insert_after": {"layer": "nn.ReLU()", "call": "$new($0 - 0.25)"}},
        after(lambda peer: lambda x: peer.nn.ReLU()(x - 0.25)),
    ),
}


def check_exact(peer, server, folder, source, rules, live, *, keeps_keys=True, compiles=False):
    """Asserts that the rewrite equals the live edit `live(network)`, which changes the output,
    and that it is a fixed point. Returns the reply."""
    reply = server.rewrite(source, rules=rules)
    print(reply["diff"], *reply["diagnostics"], sep="\n")
    inputs = (peer.tensor(32, 4) * 4,)
    original = peer.prepared(imported(source, folder).Net)
    original_keys = peer.keys(original)
    unedited = peer.run(original, inputs)
    network = imported(reply["code"], folder).Net()
    with live(original):
        expected = peer.run(original, inputs)
        peer.load_by_path(network, original)
    assert not peer.same(expected, unedited)
    assert peer.same(peer.run(network, inputs), expected)
    if keeps_keys:
        assert peer.keys(network) == original_keys
    if peer.keys(network) != original_keys:
        assert "checkpoint-keys-change" in codes(reply)
    if compiles and "not-scriptable" not in codes(reply):
        eager = peer.run(network, inputs, training=False)
        assert peer.close(peer.run_compiled(network, inputs), eager)
    assert server.rewrite(reply["code"], rules=rules)["diff"] == ""
    return reply


def check_form(peer, server, folder, form, action, *, compiles):
    action = ACTIONS[action]
    layer_class = getattr(peer.nn, spelled(peer, action.type).removeprefix("nn."))

    def live(network):
        return action.live(peer, network, lambda layer: type(layer) is layer_class)

    reply = check_exact(
        peer,
        server,
        folder,
        form_source(peer, form),
        [action.rule(peer)],
        live,
        keeps_keys=action.keeps_keys,
        compiles=compiles,
    )
    assert set(codes(reply)) <= action.tolerated
