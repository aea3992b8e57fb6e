"""Rules that mean only some of the layers that one expression builds, and rules in sequence."""

import contextlib

from conformance.oracle.forms import ACTIONS, check_exact, form_source, spelled
from support.rule_checks import codes

HEADS = """from functools import partial

import torch
from torch import nn


def dense(inputs, outputs):
    return nn.Linear(inputs, outputs)


class Stem(nn.Module):
    def __init__(self, act):
        super().__init__()
        self.first = dense(4, 6)
        self.second = dense(6, 4)
        self.act = act()

    def forward(self, x):
        return self.act(self.second(self.first(x)))


class Head(nn.Module):
    def __init__(self, act):
        super().__init__()
        self.body = nn.Sequential(dense(4, 6), act(), dense(6, 4))

    def forward(self, x):
        return self.body(x)


class Net(nn.Module):
    def __init__(self, act=nn.ReLU):
        super().__init__()
        self.stem = Stem(act)
        self.head = Head(act)
        self.tail = Head(partial(nn.Sigmoid))

    def forward(self, x):
        return self.tail(self.head(self.stem(x)))
"""

# The keys of a match, and the paths of the layers that they mean, by type.
SELECTIONS = {
    "attr": ({"attr": ["sec*", "act"]}, {"stem.second", "stem.act"}),
    "container": ({"attr": "body"}, {f"{n}.body.{i}" for n in ("head", "tail") for i in range(3)}),
    "class": ({"class": "St*"}, {"stem.first", "stem.second", "stem.act"}),
    "args": ({"args": {"out_features": 6}}, {"stem.first", "head.body.0", "tail.body.0"}),
}
CASES = [
    (selection, name)
    for selection in SELECTIONS
    for name, action in ACTIONS.items()
    if selection != "args" or action.type == "nn.Linear"
]


def layer_at(network, path):
    for part in path.split("."):
        network = network[int(part)] if part.isdigit() else getattr(network, part)
    return network


def layer_class(peer, action):
    return getattr(peer.nn, spelled(peer, action.type).removeprefix("nn."))


def check_selection(peer, server, folder, selection, name):
    match, paths = SELECTIONS[selection]
    action = ACTIONS[name]

    def live(network):
        chosen = [layer_at(network, path) for path in paths]
        chosen = {id(layer) for layer in chosen if type(layer) is layer_class(peer, action)}
        return action.live(peer, network, lambda layer: id(layer) in chosen)

    source = spelled(peer, HEADS)
    rules = [action.rule(peer, **match)]
    reply = check_exact(peer, server, folder, source, rules, live, keeps_keys=action.keeps_keys)
    assert set(codes(reply)) <= action.tolerated


SEQUENCES = [
    ("call_after", "set_args"),
    ("call_before", "call_after"),
    ("call_after", "layer_after"),
    ("set_args", "layer_after", "replace"),
    ("layer_before", "call_around"),
]


def check_sequence(peer, server, folder, form, names):
    actions = [ACTIONS[name] for name in names]

    @contextlib.contextmanager
    def live(network):
        with contextlib.ExitStack() as stack:
            # A swap would drop the hooks of an earlier edit, so swaps go first.
            for action in sorted(actions, key=lambda action: action.keeps_keys):
                wanted = layer_class(peer, action)
                stack.enter_context(action.live(peer, network, lambda x, c=wanted: type(x) is c))
            yield

    rules = [action.rule(peer) for action in actions]
    keeps_keys = all(action.keeps_keys for action in actions)
    check_exact(peer, server, folder, form_source(peer, form), rules, live, keeps_keys=keeps_keys)
