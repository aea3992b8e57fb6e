"""The graphs and the `opt` style, beside those of mindspore.rewrite on the same live networks."""

import ast
from pathlib import Path

import mindspore as ms
import numpy as np
import pytest
from mindcv.models import resnet
from mindcv.models.layers import pooling
from mindspore import nn, rewrite
from mindspore.rewrite.api.pattern_engine import PatternEngine, Replacement

from support.loading import load_module
from support.marks import cases

SOURCE = (Path(__file__).parent / "fixtures" / "peer_networks.py").read_text()
POOLING = Path(pooling.__file__).read_text()
NETWORKS = [
    "LeNet",
    "Derived",
    "NoConstructor",
    "Containers",
    "SubNetworks",
    "Branches",
    "ForLoop",
    "WhileLoop",
    "OwnMethods",
    "OutsideFunctions",
    "Primitives",
    "ResNet",
]
COMPILED_QUICKLY = ("LeNet", "Derived", "Containers", "ForLoop", "OutsideFunctions")
LAYER_KINDS = {"CallCell", "CallPrimitive", "Tree", "CellContainer"}
SHAPES = {"LeNet": (1, 1, 32, 32), "ResNet": (1, 3, 32, 32), "BasicBlock": (1, 3, 8, 8)}


class Case:
    """A live network, and the two layers that the edits are aimed at."""

    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        ms.set_seed(1)
        if name in ("ResNet", "BasicBlock"):
            self.source = Path(resnet.__file__).read_text()
            self.package = "mindcv.models"
            self.first, self.second = ("bn1", "relu") if name == "ResNet" else ("conv1", "bn1")
            arguments = (resnet.BasicBlock, [1, 1, 1, 1]) if name == "ResNet" else (3, 3)
            self.net = getattr(resnet, name)(*arguments)
        else:
            self.source, self.package, self.first, self.second = SOURCE, "", "stem", "act"
            self.net = getattr(load_module(folder, SOURCE), name)()
        noise = np.random.default_rng(0).normal(size=SHAPES.get(name, (3, 4)))
        self.input = ms.Tensor(noise, ms.float32)

    def run(self, net):
        result = net(self.input)
        return np.concatenate(
            [t.asnumpy().ravel() for t in (result if type(result) is tuple else [result])]
        )

    def optimised(self, graftd, rules):
        code = graftd.rewrite(self.source, style="opt", rules=rules)["code"]
        assert code.startswith(self.source)
        # mindcv's registry takes each model once, so a second import must not add to it.
        code = code.replace("@register_model\n", "")
        return getattr(load_module(self.folder, code, self.package), self.name + "Opt")(self.net)


@pytest.fixture(scope="module", params=NETWORKS)
def case(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("peer")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)  # the peer writes its module under the working directory
        yield Case(request.param, folder)


def peer_nodes(holder):
    """Those of one function, its branches and loops included."""
    for node in holder.nodes():
        yield node
        if node.get_node_type() == rewrite.NodeType.ControlFlow:
            yield from peer_nodes(node)


def peer_graph(holder):
    """The layer calls as (callee, kind), the edges between them by index, and what they enter."""
    nodes = [n for n in peer_nodes(holder) if n.get_node_type().name in LAYER_KINDS]
    nodes = [n for n in nodes if isinstance(n.get_ast().value, ast.Call)]
    calls = [(str(n.get_func_name()), n.get_node_type().name) for n in nodes]
    edges = {
        (nodes.index(provider), index)
        for index, node in enumerate(nodes)
        for provider, _ in node.get_arg_providers().values()
        if provider in nodes
    }
    entered = {}
    for node in peer_nodes(holder):
        if node.get_node_type() == rewrite.NodeType.Tree:
            entered[str(node.get_func_name())] = node.symbol_tree
        elif node.get_node_type() == rewrite.NodeType.CallFunction and list(node.nodes()):
            entered[str(node.get_func_name())] = node
    return calls, edges, entered


def our_nodes(nodes):
    for node in nodes:
        yield node
        if node["kind"] == "ControlFlow":
            yield from our_nodes(node["children"])


def callee(node):
    call = ast.parse(node["code"], mode="eval").body
    return ast.unparse(call.func)


def compare_containers(container, ours):
    children = list(container.nodes())
    assert [c.get_node_type().name for c in children] == [c["kind"] for c in ours["children"]]
    for theirs, child in zip(children, ours["children"]):
        assert theirs.get_instance_type().__name__ == child["type"].rpartition(".")[2]
        if child["kind"] == "CellContainer":
            compare_containers(theirs, child)


def compare_graphs(holder, nodes):
    """Returns how many edges the peer has."""
    calls, edges, entered = peer_graph(holder)
    every = [
        n for n in our_nodes(nodes) if n["kind"].startswith("Call") or n["kind"] in LAYER_KINDS
    ]
    held = [n for n in every if n["kind"] in LAYER_KINDS and callee(n).startswith("self.")]
    assert [(callee(n), n["kind"]) for n in held] == calls
    for provider, user in edges:
        assert held[provider]["name"] in held[user]["inputs"]
    count = len(edges)
    for node in every:
        if callee(node) in entered and callee(node).startswith("self."):
            count += compare_graphs(entered[callee(node)], node["children"])
    return count


def test_graph_has_the_peers_calls_and_edges(graftd, case):
    tree = rewrite.SymbolTree.create(case.net).get_handler()
    files = {"mindcv/models/net.py": case.source, "mindcv/models/layers/pooling.py": POOLING}
    (graph,) = graftd.rewrite(files, emit=["graph"], class_=case.name)["graphs"]
    assert compare_graphs(tree, graph["nodes"]) > 0
    if case.name == "Containers":
        (body,) = (node for node in graph["nodes"] if node["name"] == "body")
        compare_containers(tree.get_node("body"), body)


def call_of(tree, attribute):
    """The first call of a layer of the root network."""
    root = tree.get_handler()
    return next(
        node
        for node in tree.nodes(all_nodes=True)
        if node.get_handler().get_belong_symbol_tree() is root
        if str(node.get_handler().get_func_name()) == f"self.{attribute}"
    )


def new_call(cell, targets, args):
    return rewrite.Node.create_call_cell(cell, targets=targets, args=args, name="new_cell")


class TanhAfterFirst(Replacement):
    def build(self, pattern, is_chain_pattern, matched):
        last = matched[pattern.name()]
        first = matched[pattern.get_inputs()[0].name()]
        cell = nn.SequentialCell([first.get_instance(), nn.Tanh()])
        return [new_call(cell, last.get_targets(), first.get_args())]


def insert(case, tree):
    node = call_of(tree, case.first)
    tree.insert(tree.after(node), new_call(nn.Tanh(), node.get_targets(), node.get_targets()))
    return {"match": {"node": case.first}, "insert_after": {"layer": "nn.Tanh()"}}


def erase(case, tree):
    tree.erase(call_of(tree, case.second))
    return {"match": {"node": case.second}, "erase": True}


def replace(case, tree):
    node = call_of(tree, case.second)
    tree.replace(node, [new_call(nn.Sigmoid(), node.get_targets(), node.get_args())])
    return {"match": {"node": case.second}, "replace": {"layer": "nn.Sigmoid()"}}


def pattern(case, tree):
    types = [type(getattr(case.net, name)) for name in (case.first, case.second)]
    assert PatternEngine(types, TanhAfterFirst()).apply(tree)
    chain = [{"type": f"nn.{cls.__name__}"} for cls in types]
    return {
        "match": {"chain": chain},
        "replace": {"layer": "nn.SequentialCell([$layer, nn.Tanh()])"},
    }


@pytest.mark.parametrize("edit", [insert, erase, replace, pattern])
def test_edit_gives_the_peers_output(graftd, case, edit):
    if (case.name, edit) == ("ResNet", pattern):
        # The peer's patterns do not enter own methods, where all of a ResNet's layers are called.
        case = Case("BasicBlock", case.folder)
    before = case.run(case.net)
    tree = rewrite.SymbolTree.create(case.net)
    rule = edit(case, tree)
    rule["match"]["class"] = case.name
    expected = case.run(tree.get_network())
    assert not np.allclose(expected, before)

    names = [(p.name, id(p)) for p in case.net.get_parameters()]
    optimised = case.optimised(graftd, [rule])
    np.testing.assert_array_equal(case.run(optimised), expected)
    np.testing.assert_array_equal(case.run(case.net), before)
    assert [(p.name, id(p)) for p in case.net.get_parameters()] == names
    assert {(p.name, id(p)) for p in optimised.get_parameters()} == set(names)


RULES = [
    {"match": {"type": "nn.LeakyReLU"}, "replace": {"layer": "nn.Tanh()"}},
    {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.Sigmoid()"}},
    {"match": {"type": ["nn.Dense", "nn.Conv2d"]}, "insert_after": {"call": "ops.sin($0)"}},
    {"match": {"type": "operator.add"}, "replace": {"call": "$0 - $1"}},
]


@pytest.mark.parametrize("name", cases(NETWORKS, COMPILED_QUICKLY))
def test_rewritten_network_runs_in_graph_mode(graftd, tmp_path, name):
    case = Case(name, tmp_path)
    before = case.run(case.net)
    optimised = case.optimised(graftd, RULES)
    expected = case.run(optimised)
    assert not np.allclose(expected, before)
    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        np.testing.assert_allclose(case.run(optimised), expected, rtol=1e-3, atol=1e-4)
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)
