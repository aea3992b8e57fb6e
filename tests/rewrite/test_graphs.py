"""The symbol tree: its nodes, its dataflow, and the forms that it is written in."""

import subprocess
import textwrap

import pytest

NETWORK = """
import mindspore.nn as nn
from mindspore import ops


def double(x):
    return x * 2


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.relu = nn.ReLU()

    def construct(self, x):
        return self.relu(x)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.block = Block()
        self.tail = nn.SequentialCell([nn.ReLU(), Block(), nn.ReLU()])
        self.add = ops.Add()

    def again(self, x):
        return self.again(self.fc(x))

    def construct(self, x):
        y = self.add(self.block(self.fc(x)), ops.relu(x))
        y += double(self.fc(y)).view(-1)
        return self.again(self.tail(y[0]))
"""


def walk(nodes):
    for node in nodes:
        yield node
        if node["kind"] in ("ControlFlow", "Python"):
            yield from walk(node["children"])


def graph_of(graftd, body):
    source = "import torch\nclass Net:\n  def forward(self, x, y):\n"
    source += textwrap.indent(textwrap.dedent(body), "    ")
    (graph,) = graftd.rewrite(source, emit=["graph"])["graphs"]
    nodes = {node["name"]: node for node in walk(graph["nodes"])}
    edges = {(provider, name) for name, node in nodes.items() for provider in node["inputs"]}
    assert edges == {(name, user) for name, node in nodes.items() for user in node["users"]}
    return nodes


@pytest.fixture(scope="module")
def net(graftd):
    (graph,) = graftd.rewrite(NETWORK, filename="net.py", emit=["graph"], class_="Net")["graphs"]
    assert (graph["file"], graph["class"], graph["function"]) == ("net.py", "Net", "construct")
    return {node["name"]: node for node in graph["nodes"]}


def test_names_kinds_and_types(net):
    assert [(name, node["kind"], node["type"]) for name, node in net.items()] == [
        ("input_x", "Input", None),
        ("fc", "CallCell", "mindspore.nn.Dense"),
        ("block", "Tree", "net.Block"),
        ("relu", "CallFunction", "mindspore.ops.relu"),
        ("add", "CallPrimitive", "mindspore.ops.Add"),
        ("fc_1", "CallCell", "mindspore.nn.Dense"),
        ("double", "CallFunction", "net.double"),
        ("view", "CallMethod", ".view"),
        ("iadd", "MathOps", "operator.iadd"),
        ("getitem", "MathOps", "operator.getitem"),
        ("tail", "CellContainer", "mindspore.nn.SequentialCell"),
        ("again", "CallFunction", "net.Net.again"),
        ("return", "Output", None),
    ]
    assert (net["fc_1"]["code"], net["fc_1"]["line"]) == ("self.fc(y)", 32)


def test_calls_are_entered(net):
    def names(node):
        return [child["name"] for child in node["children"]]

    assert names(net["block"]) == ["input_x", "relu", "return"]
    assert names(net["double"]) == ["input_x", "mul", "return"]
    assert names(net["again"]) == ["input_x", "fc", "again", "return"]
    assert names(net["again"]["children"][2]) == []
    assert names(net["tail"]) == ["ReLU", "Block", "ReLU_1"]
    middle = net["tail"]["children"][1]
    assert (middle["inputs"], middle["users"]) == (["ReLU"], ["ReLU_1"])
    assert names(middle) == names(net["block"])


def test_flattening_keeps_the_graph(graftd):
    def shape(**options):
        graphs = graftd.rewrite(NETWORK, emit=["graph"], **options)["graphs"]
        return [(n["name"], n["type"], n["inputs"]) for g in graphs for n in walk(g["nodes"])]

    assert shape(style="flat") == shape()


# A body, and the inputs that some of its nodes must have.
FLOWS = {
    "a branch": ("if y:\n  x = f(x)\nreturn x", {"return": "input_x f", "if": "input_y"}),
    "both branches": ("if y:\n  x = f(x)\nelse:\n  x = g(x)\nh(x)", {"h": "f g", "g": "input_x"}),
    "elif": ("if y:\n  x = f()\nelif g(x):\n  x = h()\ni(x)", {"i": "input_x f h", "elif": "g"}),
    "an early return": ("if y:\n  x = f(x)\n  return x\ng(x)", {"g": "input_x"}),
    "a loop": ("for i in y:\n  x = f(x, i)\ng(x)", {"f": "input_x f for", "g": "input_x f"}),
    "break": (
        "while y:\n  x = f(x)\n  if y:\n    break\n  x = g(x)\nelse:\n  x = h(x)\ni(x)",
        {"f": "input_x g", "h": "input_x g", "i": "f h"},
    ),
    "continue": (
        "for _ in y:\n  h(x)\n  x = f()\n  if y:\n    continue\n  x = g()",
        {"h": "input_x f g"},
    ),
    "while True": ("while True:\n  x = f(x)\n  if y:\n    break\ng(x)", {"g": "f"}),
    "try": (
        "try:\n  x = f(x)\n  x = g(x)\nexcept E:\n  x = h(x)\ni(x)",
        {"h": "input_x f g", "i": "g h"},
    ),
    "finally": ("try:\n  x = f(x)\nfinally:\n  g(x)", {"g": "input_x f"}),
    "with": ("with f(y) as x:\n  g(x)", {"with": "f", "g": "with"}),
    "match": ("match y:\n  case [x]:\n    pass\ng(x)", {"g": "input_x case", "case": "match"}),
    "receiver and subscript": ("x.view(y.shape[0])", {"view": "input_x getitem"}),
    "augmented": ("x += y\nf(x)", {"iadd": "input_x input_y", "f": "iadd"}),
    "in place": ("z = x\nx.mul_(y)\nf(x)\ng(z)", {"f": "mul_", "g": "mul_"}),
    "inplace=True": ("torch.nn.functional.relu(x, inplace=True)\nf(x)", {"f": "relu"}),
    "an item": ("x[0] = f(y)\ng(x)", {"setitem": "input_x f", "g": "setitem"}),
    "append": (
        "z = []\nfor i in y:\n  z.append(f(i))\ng(z)",
        {"append": "append f", "g": "append"},
    ),
    "an attribute": ("self.h = f(x)\ng(self.h)", {"setattr": "f", "g": "setattr"}),
    "a swap": ("x, y = y, x\nf(x)", {"f": "input_y"}),
    "unpacking": ("a, *b = f(x)\ng(b)", {"g": "f"}),
    "targets": ("a = b = f(x)\nc: int = a\ng({1: [c]}, k=(b, y))", {"g": "f input_y"}),
    "a conditional": ("g(f(x) if y else x)", {"g": "input_x f", "ifexp": "input_y"}),
    "a walrus": ("y or (x := f(x))\ng(x)", {"g": "input_x f"}),
    "a comprehension": ("g([f(x) for x in y], x)", {"f": "input_y", "g": "listcomp input_x"}),
    "a closure": ("def k():\n  return z\nz = f(x)\nk()", {"def": "f", "k": "def"}),
    "opaque": ("import m\nassert f(x), f'{y}'\ng(m)", {"assert": "f fstring", "g": "import"}),
}


@pytest.mark.parametrize("case", FLOWS)
def test_dataflow(graftd, case):
    body, expected = FLOWS[case]
    nodes = graph_of(graftd, body)
    assert {name: set(nodes[name]["inputs"]) for name in expected} == {
        name: set(inputs.split()) for name, inputs in expected.items()
    }


def test_inputs_are_in_parameter_order(graftd):
    nodes = graph_of(graftd, "torch.nn.functional.linear(weight=x, input=y)")
    assert nodes["linear"]["inputs"] == ["input_y", "input_x"]


def test_numbered_names_do_not_collide(graftd):
    assert list(graph_of(graftd, "f(); f_1(); f()"))[2:] == ["f", "f_1", "f_2"]


@pytest.mark.parametrize("step", ["if y:\n  x = f{}()\n", "x = (x, f{}())\n"])
def test_many_providers_keep_the_graph_linear_and_connected(graftd, step):
    nodes = graph_of(graftd, "".join(step.format(i) for i in range(500)) + "return x")
    assert max(len(node["inputs"]) for node in nodes.values()) < 40
    reached, pending = set(), ["return"]
    while pending:
        fresh = set(nodes[pending.pop()]["inputs"]) - reached
        reached |= fresh
        pending += fresh
    assert reached >= {"input_x", *(f"f{i}" for i in range(500))}


def test_entering_is_bounded(graftd):
    source = "def f0(x): return x\n"
    source += "".join(f"def f{i + 1}(x): return f{i}(f{i}(x))\n" for i in range(30))
    reply = graftd.rewrite(source, emit=["graph"], entry="f30")
    assert [each["code"] for each in reply["diagnostics"]] == ["graph-truncated"]


def test_dot_is_drawn_by_graphviz(graftd):
    source = 'def forward(x):\n    if x:\n        return f(x, "\\N{BELL}\\"];&lt;\\\\")\n'
    reply = graftd.rewrite(source, filename='a "b".py', emit=["dot"])
    assert graftd.artifact(reply, ".dot").decode() == reply["dot"]
    drawn = subprocess.run(["dot", "-Tplain"], input=reply["dot"], capture_output=True, text=True)
    assert (drawn.returncode, drawn.stderr) == (0, "")
    kinds = [line.split()[0] for line in drawn.stdout.splitlines()]
    assert (kinds.count("node"), kinds.count("edge")) == (4, 3)


def test_table(graftd):
    reply = graftd.rewrite("def forward(x):\n    if x:\n        return -x\n", emit=["table"])
    assert reply["table"] == textwrap.dedent("""\
        source.py: forward
        name      kind         type          line  code       inputs   users
        input_x   Input        -             1     x          -        if, neg
        if        ControlFlow  -             2     if x:      input_x  -
          neg     MathOps      operator.neg  3     -x         input_x  return
          return  Output       -             3     return -x  neg      -
        """)


def test_a_loop_over_a_list_enters_each_class(graftd):
    source = (
        NETWORK
        + """
class Stack(nn.Cell):
    def __init__(self):
        super().__init__()
        self.layers = nn.CellList([Block(), nn.Tanh(), Block()])

    def construct(self, x):
        for layer in self.layers:
            x = layer(x)
"""
    )
    (graph,) = graftd.rewrite(source, emit=["graph"], class_="Stack")["graphs"]
    (call,) = graph["nodes"][1]["children"]
    assert {c["name"]: len(c["children"]) for c in call["children"]} == {"Block": 3, "Tanh": 0}


@pytest.mark.parametrize("subject", ["x", "(x)", "x, y,"])
def test_a_case_starts_at_its_keyword(graftd, subject):
    body = f"""
        match {subject}:  # case 0:
            case (1):
                f(x);
            # case 2:
            case [
                a] if a:
                if a: (g)(a)
            case _: pass
    """
    nodes = graph_of(graftd, body)
    found = [(nodes[name]["code"], nodes[name]["line"]) for name in ("case", "case_1", "case_2")]
    assert found == [("case (1):", 6), ("case [", 9), ("case _: pass", 12)]
