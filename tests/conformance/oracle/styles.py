"""The styles `flat` and `opt` on either framework."""

import ast
import textwrap

from conformance.oracle.fixtures import read_sections
from conformance.oracle.forms import ACTIONS, form_source, spelled
from support.flatness import FUNCTIONS, comments, crowded_statements, running_rewritten
from support.rule_checks import imported


def entry_of(peer):
    return spelled(peer, "forward")


def flattened_zoo(zoo):
    """The files that `flat` changes."""
    reply = zoo.server.rewrite(zoo.sources, style="flat")
    assert reply["diagnostics"] == []
    return reply["files"]


def check_flat_files(zoo, flat):
    files = {**zoo.sources, **flat}
    for path, text in files.items():
        assert crowded_statements(text, [entry_of(zoo.peer)], zoo.peer.NAME == "torch") == [], path
        assert comments(text) == comments(zoo.sources[path]), path
    assert not zoo.server.rewrite(files, style="flat")["changed"]


def own_nodes(nodes):
    for node in nodes:
        yield node
        if node["kind"] in ("ControlFlow", "Python"):
            yield from own_nodes(node["children"])


def written_calls(function):
    """All but those of inner definitions, which get no nodes."""
    pending, count = list(function.body), 0
    while pending:
        node = pending.pop()
        count += isinstance(node, ast.Call)
        if not isinstance(node, (ast.ClassDef, *FUNCTIONS)):
            pending += ast.iter_child_nodes(node)
    return count


def check_zoo_graphs(zoo):
    """Every entry method has a graph, with a node for each call and edges that agree."""
    functions = [
        (path, node)
        for path, text in sorted(zoo.sources.items())
        for node in sorted(ast.walk(ast.parse(text)), key=lambda node: getattr(node, "lineno", 0))
        if isinstance(node, FUNCTIONS) and node.name in ("forward", "construct")
    ]
    reply = zoo.server.rewrite(zoo.sources, emit=["graph"])
    assert reply["diagnostics"] == []
    assert len(functions) > 100
    for (path, function), graph in zip(functions, reply["graphs"], strict=True):
        nodes = list(own_nodes(graph["nodes"]))
        calls = [n for n in nodes if n["kind"].startswith(("Call", "Tree", "CellContainer"))]
        assert (graph["file"], len(calls)) == (path, written_calls(function))
        edges = {(provider, node["name"]) for node in nodes for provider in node["inputs"]}
        assert edges == {(node["name"], user) for node in nodes for user in node["users"]}


def check_flat_model(peer, flat, folder, build, inputs, *, compiles, training=True):
    network = peer.prepared(build)
    expected = peer.run(network, inputs, training)
    with running_rewritten(flat, folder, entry_of(peer)):
        assert peer.same(peer.run(network, inputs, training), expected)
        if compiles:
            eager = peer.run(network, inputs, training=False)
            assert peer.close(peer.run_compiled(network, inputs), eager)


def check_opt(peer, server, folder, form, name, *, compiles):
    """`NetOpt(net)` gives what the same edit of `net` would, and leaves `net` as it was."""
    action = ACTIONS[name]
    options = {"style": "opt", "rules": [action.rule(peer)]}
    code = server.rewrite(form_source(peer, form), **options)["code"]
    assert not server.rewrite(code, **options)["changed"]
    module = imported(code, folder)
    inputs = (peer.tensor(32, 4) * 4,)
    original = peer.prepared(module.Net)
    keys, unedited = peer.keys(original), peer.run(original, inputs)

    network = module.NetOpt(original)
    assert peer.keys(original) == keys
    assert peer.same(peer.run(original, inputs), unedited)
    assert peer.keys(network) == keys or not action.keeps_keys
    if compiles:
        eager = peer.run(network, inputs, training=False)
        assert peer.close(peer.run_compiled(network, inputs), eager)

    # Last, since wrapping a live cell renames the parameters that both share.
    layer_class = getattr(peer.nn, spelled(peer, action.type).removeprefix("nn."))
    with action.live(peer, original, lambda layer: type(layer) is layer_class):
        expected = peer.run(original, inputs)
        if name == "replace_carrying_arguments":
            peer.load_by_path(network, original)
    assert not peer.same(expected, unedited)
    assert peer.same(peer.run(network, inputs), expected)


IDIOM_NETWORK = """import torch
from torch import nn


class Net(nn.Module):
    __constants__ = ["flag"]

    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)
        self.layers = nn.ModuleList([nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4)])
        self.flag = True
        self.absent = None

    def forward(self, x):
{}        return x
"""
_, IDIOMS = read_sections("flat_idioms.py")


def check_idiom(peer, server, folder, idiom):
    """What the framework compiles as written, it still compiles when flat."""
    source = spelled(peer, IDIOM_NETWORK.format(textwrap.indent(IDIOMS[idiom], " " * 8)))
    flat = server.rewrite(source, style="flat")["code"]
    print(flat)
    assert flat != source
    inputs = (peer.tensor(2, 4),)
    before, after = (peer.prepared(imported(text, folder).Net) for text in (source, flat))
    peer.load_by_path(after, before)
    expected = peer.run_compiled(before, inputs)
    assert peer.close(peer.run_compiled(after, inputs), expected)
