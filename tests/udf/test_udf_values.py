"""Composite values and messages, vertices, parameters and wide integers."""

import pytest

from graft import engine
from support.udf_cases import GRAPH, Cases, Raises, build, outcome, pie, pregel
from support.udf_hosts import EmbeddedHost, PythonHost

PRELUDE = """
import bisect
import heapq
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from typing import *

MASK = 2**64 - 1
RED, GREEN, BLUE = range(3)
TABLE = {TABLE}


class Span(NamedTuple):
    low: int
    high: float = 0.5


@dataclass(order=True)
class Tally:
    count: int = 0

    def add(self, more):
        self.count += more
        return self
""".replace("{TABLE}", str({n * 7: (n, f"é{n}") for n in range(20_000)}))

IN_CPP = [
    "(a * 0x9E3779B97F4A7C15 & MASK) >> 7, pow(3, 200 + b, 2**61 - 1), (a << 70) % 1000003",
    "h = 14695981039346656037\nfor n in range(b * 9):\n    h = (h ^ n) * 1099511628211 & MASK\n"
    "return h, h > 2**63, h / 2**64, h % 10, str(h)",
    "q = deque([a])\nq.appendleft(b)\nq.append(z)\nreturn q.popleft(), q.pop(), len(q), list(q)",
    "d = defaultdict(list)\nfor n in range(5):\n    d[n % b].append(n)\n"
    "return sum(d[0]), d[1][-1], len(d)",
    "s, t = {a, b, z}, {b, 9}\nreturn sorted(s & t), sorted(s | t), sorted(s - t), s >= {a}",
    "' a  b '.split(), f'{a},,{b}'.split(','), '-'.join(['x', str(z)])",
    "best = None\nfor n in [a, b]:\n    if best is None or n > best:\n        best = n\n"
    "return best",
    "best = None\nif z:\n    best = 1\nreturn best + 1",
    "s = Span(a)\nlow, high = s._replace(high=x)\nreturn s, low, high, s < Span(b), s[1]",
    "t = Tally()\nsame = t\nreturn t.add(a).add(b).count, same.count, t == Tally(-5)",
    "return sum(n for _, n, _ in [(x, a, 'a'), (x, b, 'b')]), RED, BLUE",
    "items = [a, b]\nitems.insert((b + 9) * 2**62 >> 65, z)\nitems.remove(a)\nreturn items",
    "xs = [a, b, z, 4]\nxs[1:3] = xs\ndel xs[:1]\nxs[5:2] = (8, 9)\ndel xs[-b:]\nys = [x]\n"
    "ys[:] = [y / 2 for y in ys]\nreturn str(xs), str(ys)",
    "xs, no, one = [a, b, z], (1 if z else None), (None if z else 1)\nxs[no:one] = xs[one:no]\n"
    "return str(xs)",
    "xs = []\nfor n in [b, a, z, b]:\n    bisect.insort(xs, n)\n"
    "return str(xs), bisect.bisect_left(xs, b), bisect.bisect(xs, b), bisect.bisect_right(xs, x)",
    "d = {a: 1, b: 2}\nd |= {b: 3, z: 4}\ne, f, g = {z: 0} | d, {**d, a: 9}, dict(d.items())\n"
    "return f'{d} {e} {f} {g}'",
    "d, e = dict(zip([a, b, a], [x, 1.0, 2.0])), dict((n, [n]) for n in range(b))\n"
    "return f'{d} {e[1]}'",
    "c = Counter([a, b, b])\nc.update([z, z, a])\nc.update({a})\n"
    "top = c.most_common(b)\nreturn f'{c.most_common()} {top} {c.most_common(a)}'",
    "return a.bit_length(), z.bit_length(), a.bit_count(), (a * MASK & MASK).bit_length()",
    "first, *rest = [a, b, z]\n*_, last = x, 'a', b\none, *middle, two = a, b, z, a\n"
    "*none, only = rest[:1]\nreturn first, last, one, two, only, f'{rest} {middle} {none}'",
    "first, *rest, last = [a]\nreturn len(rest)",
    "paths = [(x, [b, a]), (x, [b]), (0.5, [z]), (x, [a, b])]\nheap = list(paths)\n"
    "heapq.heapify(heap)\nends = [*sorted(paths), max(paths), heapq.heappop(heap)]\n"
    "return ([str(path) for _, path in ends], "
    "paths[0] >= paths[1], paths[0] != paths[3], [a] <= [a], [b] < [a, b])",
    "xs, ys = [a, b], [x]\nreturn (2, xs) < (2.0, xs + xs), (z, xs) < (z, ys), (1, ys) == (1, xs)",
    "ts = [Tally(b), Tally(a), Tally(z)]\n"
    "return [t.count for t in sorted(ts)], min(ts).count, ts[0] > ts[1]",
    "TABLE[7 * 19_999], TABLE.get(b), len(TABLE)",
    "xs, d = [5 if a < b else 2], {}\nxs.append(1 if z else 2)\nd[3 if b else 4] = 6 if z else 7\n"
    "return str(xs), str(d), xs.count(2 if b else 9), (8 if z else 3) in d",
    "seen = [a < z and z < b]\nseen.append(a > z or z > b)\n"
    "seen.append(True if b and a else False)\nreturn str(seen)",
    "d, seen = {a: 1, b: 2}, []\nfor i, (k, n) in enumerate(d.items()):\n    d[b] = 9\n"
    "    seen.append(i + k + n)\nreturn str(seen), str(list(zip(reversed(d), d.values(), seen)))",
    "d = {a: 1, b: 2}\nfor i, k in enumerate(d):\n    d[k + 100] = i\nreturn len(d)",
    "d = {a: 1, b: 2}\nfor k in d:\n    d[k + 100] = d.pop(k)\nreturn len(d)",
    "q = deque([a, b, z])\nfor n in q:\n    q.append(q.popleft())\nreturn q[0]",
]
CASES = Cases(IN_CPP, PRELUDE)


@pytest.fixture(scope="module")
def program(graftd):
    reply = graftd.compile_udf(CASES.source)
    assert [each["message"] for each in reply["diagnostics"]] == []
    return engine.build(graftd.artifact(reply, ".gar"), optimize=False)


@pytest.mark.parametrize("body", IN_CPP)
def test_what_stays_in_cpp_gives_cpythons_answer(program, body):
    assert CASES.compiled(program, body) == CASES.interpreted(body)


NO_OBJECTS = """
edges, n = v.outgoing_edges(0), int(v.id())
if context.superstep() == 0:
    for edge in edges:
        v.send(edge.vertex(), edge.get_int(0))
        v.send(edge.vertex(), 7)
elif edges:
    last, queue, groups = edges[-1], deque(sorted(messages)), defaultdict(list)
    for message in messages:
        groups[message % 2].append(message)
    found = [messages.count(7), sorted(messages).index(7), len(messages[1:] + [1]), len(groups)]
    found += [edges.index(last), edges.count(last), v.incoming_edges(0).count(last)]
    found += [int(last in edges[:1]), len(edges + v.incoming_edges(0)), queue.popleft()]
    found += [len(set(messages) - {n}), len(f"{n},,".split(",")), (n + 9) * 2**63 % 1009]
    v.set_value(found)
"""


def test_common_containers_and_the_methods_of_messages_and_edges_need_no_object(graftd):
    """Only a program with no Python object may run on threads."""
    prelude = "from collections import defaultdict, deque"
    source = pregel(NO_OBJECTS, prelude, "list[int]", "int64", init="v.set_value([])")
    source = source.replace('"list[int]"', "list[int]")
    assert graftd.compile_udf(source)["interface"]["threads"]
    python = PythonHost(1)
    expected = python.run(python.bundle(source), GRAPH)
    assert expected[1][4:8] == [1, 1, 0, 0]
    assert outcome(build(graftd, source), source) == expected


PARAMETERS = """
from typing import NamedTuple
from graft import Vertex, pregel


class Band(NamedTuple):
    low: float
    name: str


@pregel
class Program:
    seeds: set[Vertex]
    risk: dict[int, float] = {}
    bands: list[Band] = []
    weighted: bool = True
    target: int = 1

    @staticmethod
    def Init(v, context):
        v.set_value(None)

    @staticmethod
    def Compute(messages, v, context):
        p = context.params
        risk = p.risk.get(int(v.id()), 0.0) if p.weighted else 1.0
        if context.superstep() == 0 and v in p.seeds:
            v.send(p.target, (v, risk, [band.name for band in p.bands if band.low <= risk]))
        for message in messages:
            if v.value() is None or message[0] > v.value()[0]:
                v.set_value(message)
        v.vote_to_halt()
"""


class TestParameters:
    @pytest.fixture(scope="class", params=[1, 3])
    @classmethod
    def run(cls, request, graftd):
        program = build(graftd, PARAMETERS)
        return lambda **config: outcome(program, PARAMETERS, config, fragments=request.param)

    def test_types_are_inferred_and_described(self, graftd):
        interface = graftd.compile_udf(PARAMETERS)["interface"]
        assert interface["value"] == {"optional": {"tuple": ["Vertex", "float", {"list": "str"}]}}
        assert interface["parameters"]["seeds"] == {"type": {"set": "Vertex"}, "required": True}
        assert interface["threads"]

    def test_they_are_data(self, run):
        risk = {n: n / 8 for n in range(20_000)}
        found = run(seeds={2, 4}, risk=risk, bands=[(0.5, "é"), (0.6, "b")], target=3)
        assert found == {1: None, 2: None, 3: (4, 0.5, ["é"]), 4: None}

    def test_defaults_and_false(self, run):
        assert run(seeds=[4])[1] == (4, 0.0, [])
        assert run(seeds=[4], weighted=False)[1] == (4, 1.0, [])

    def test_a_message_to_no_vertex_is_an_error(self, run):
        assert run(seeds=[4], target=99).name == "KeyError"

    def test_a_seed_that_is_no_vertex_is_an_error(self, run):
        assert run(seeds=[4, 99]) == Raises("KeyError", "seeds: set[Vertex]")

    @pytest.mark.parametrize(
        ("config", "words"),
        [
            ({}, "`seeds`, of type set.Vertex., is not given"),
            ({"seeds": 4}, "`seeds` must be set"),
            ({"seeds": [4], "weighted": 0}, "0 is no bool"),
            ({"seeds": [4], "risk": {"1": 0.5}}, "'1' is no int"),
        ],
    )
    def test_one_that_is_missing_or_mistyped_is_refused(self, run, config, words):
        with pytest.raises(engine.ParameterError, match=words):
            run(**config)


OBJECTS = """
import fractions
from dataclasses import dataclass
from graft import Vertex, pregel


@dataclass
class Note:
    sender: Vertex
    parts: list


@pregel
class Program:
    @staticmethod
    def Init(v, context):
        v.set_value({"own": 2**70, 1: v})

    @staticmethod
    def Compute(messages, v, context):
        if context.superstep() == 0:
            note = Note(v, [fractions.Fraction(1, int(v.id())), "text"])
            for edge in v.outgoing_edges(0):
                v.send(edge.vertex(), note)
            note.parts.clear()
        for note in sorted(messages, key=lambda note: note.sender):
            v.value()[note.sender] = (str(note.parts.pop(0)), note.parts)
        v.vote_to_halt()
"""


@pytest.mark.parametrize("fragments", [1, 3])
def test_python_objects_are_values_and_messages_too(graftd, fragments):
    found = EmbeddedHost(fragments).run(graftd.bundle(OBJECTS), GRAPH)
    assert found[3][2] == ("1/2", ["text"])
    python = PythonHost(fragments)
    assert found == python.run(python.bundle(OBJECTS), GRAPH)


HELD_TWICE = """
from dataclasses import dataclass
from graft import pregel


@dataclass
class Pair:
    left: list[int]
    right: list[int]


@pregel(vd_type=list[int], md_type=tuple[Pair, Pair, dict[int, list[int] | None]])
class Program:
    @staticmethod
    def Init(v, context):
        items = [0]
        pair = Pair(items, [0])
        if v.id() == "1":
            v.send(2, (pair, pair, {1: items, 2: None, 3: pair.right, 4: [0]}))
        items.append(9)

    @staticmethod
    def Compute(messages, v, context):
        for first, second, table in messages:
            first.left.append(1)
            first.right = [5]
            v.set_value(second.left + second.right + table[1] + table[3] + table[4])
        v.vote_to_halt()
"""


@pytest.mark.parametrize("fragments", [1, 2])
def test_a_container_that_a_message_holds_twice_arrives_as_one(graftd, fragments):
    python = PythonHost(fragments)
    for host, server in (EmbeddedHost(fragments), graftd), (python, python):
        assert host.run(server.bundle(HELD_TWICE), GRAPH)[2] == [0, 1, 5, 0, 1, 0, 0]


def test_float_is_pythons_and_int_has_64_bits(graftd):
    reply = graftd.compile_udf(pregel("v.set_value(0.1)\nv.send(v, 2**40)", vd="float", md="int"))
    assert (reply["vd_type"], reply["md_type"]) == ("double", "int64")


@pytest.mark.parametrize(
    "expression",
    [
        *("v.id() in SEEDS", "RISK.get(v.id(), 0)", "v.id() in (1, 2)", "v in SEEDS"),
        *("RISK[v.id()]", "(2, v.id()) in {(2, 1)}"),
    ],
)
def test_an_id_is_never_sought_among_integers(graftd, expression):
    source = pregel(f"v.set_value({expression})", "SEEDS = {1, 2}\nRISK = {1: 0.5}")
    (error,) = graftd.compile_udf(source, status=422)["diagnostics"]
    assert error["code"] == "wrong-type"
    assert "int(" in error["hint"]


@pytest.mark.parametrize(
    ("kind", "sent", "sought"),
    [
        ("str", "v.id()", "m"),
        pytest.param("tuple[int, str]", "(1, v.id())", "m[1]", marks=pytest.mark.full),
        pytest.param("list[str]", "[v.id()]", "m[0]", marks=pytest.mark.full),
    ],
)
def test_nor_is_an_id_that_arrives_in_a_message(graftd, kind, sent, sought):
    body = f"for m in messages:\n    v.set_value({sought} in SEEDS)\n"
    body += f"if context.superstep() == 0:\n    v.send(v, {sent})"
    bundle = graftd.bundle(pregel(body, "SEEDS = {1, 2}", md=kind))
    with pytest.raises(engine.QueryError, match="never found"):
        EmbeddedHost(1).run(bundle, GRAPH)


@pytest.mark.parametrize("among", ["{v}", "[e.vertex() for e in v.outgoing_edges(0)]", "{v.id()}"])
def test_nor_is_an_integer_among_vertices_or_ids(graftd, among):
    source = pregel(f"v.set_value(int(v.id()) in {among})")
    (error,) = graftd.compile_udf(source, status=422)["diagnostics"]
    assert "never equals" in error["message"]


TWO_PAIRS = """
from typing import NamedTuple

class Offer(NamedTuple):
    cost: int
    hops: int

class Reply(NamedTuple):
    hops: int
    cost: int
"""


def test_a_named_tuple_is_not_taken_for_another(graftd):
    source = pregel("v.send(v, Reply(1, 2))", TWO_PAIRS, md="Offer")
    (error,) = graftd.compile_udf(source, status=422)["diagnostics"]
    assert "Offer, not Reply" in error["message"]
    python = PythonHost(1)
    with pytest.raises(engine.QueryError, match="Offer, not Reply"):
        python.run(python.bundle(source), GRAPH)


@pytest.mark.full
def test_nor_is_one_that_is_a_python_object(graftd):
    body = "for m in [Offer(1, 2), (1, 2), Reply(1, 2), 'text'][:3]:\n    v.send(v, m)"
    with pytest.raises(engine.QueryError, match=r"Reply.* does not fit"):
        EmbeddedHost(1).run(graftd.bundle(pregel(body, TWO_PAIRS, md="Offer")), GRAPH)


def test_a_result_never_rounds_an_integer(graftd):
    body = "v.set_value(float('inf') if v.id() == '1' else 2**53 + int(context.get_config('n')))"
    source = pregel(body).replace('(vd_type="double", md_type="double")', "")
    program = build(graftd, source)
    assert program.run(GRAPH, {"n": 2}).to_dict()[2] == 2**53 + 2
    with pytest.raises(engine.QueryError, match=f"would round the integer {2**53 + 1}"):
        program.run(GRAPH, {"n": 1})


def test_each_note_of_an_object_names_the_line_where_they_start(graftd):
    body = "ends = frozenset([1])\nsizes = [len(ends), ends]\nfirst = sizes[0]\nprint(first)"
    source = pregel(body)
    line = source.splitlines().index("        ends = frozenset([1])") + 1
    notes = graftd.compile_udf(source)["diagnostics"]
    assert [f"line {line} " in note["message"] for note in notes] == [True] * 3


SLIPS = Cases(
    [
        "v.id() in MIXED",
        "v.id() in range(9)",
        "v.id() in {1: x}.keys()",
        "(2, v.id()) in frozenset([(2, 1)])",
        "(v.id() if b else None) in {1, 2}",
        "[v.id(), a][z] in {1, 2}",
        "{1: x}.get(v.id() if b else None)",
        "1 if context.get_config('flag') else 0",
        "not context.get_config('flag')",
    ],
    "MIXED = frozenset([1, 2.5])",
)


def test_slips_that_only_a_run_can_show(graftd):
    program = build(graftd, SLIPS.source)
    searches, tests = list(SLIPS.numbers)[:-2], list(SLIPS.numbers)[-2:]
    for search in searches:
        assert SLIPS.compiled(program, search) == Raises("TypeError", f"return {search}")
    for test in tests:
        assert SLIPS.compiled(program, test, flag=False) == Raises("ValueError", f"return {test}")
    assert SLIPS.compiled(program, tests[0], flag=True) == "1"
    assert SLIPS.compiled(program, tests[0]) == "0"


OUTER = pie(
    """
    graphscope.declare(graphscope.Vertex, source)
    if frag.get_inner_node(0, 1, source):
        context.set_node_value(source, sum(
            frag.get_outdegree(edge.neighbor(), 0) for edge in frag.get_outgoing_edges(source, 0)))
    """
)


def test_pie_takes_an_integer_id_and_refuses_an_outer_vertexs_edges(graftd):
    program = build(graftd, OUTER)
    assert outcome(program, OUTER)[1] == 2
    assert outcome(program, OUTER, fragments=3).name == "RuntimeError"


SPELLINGS = [
    "for e in v.outgoing_edges(0):\n    u = e.vertex()\n    v.send(u, v.value() / 2)",
    "edges = v.outgoing_edges(0)\nfor e in edges:\n    share = 1 / len(edges)\n"
    "    v.send(e.vertex(), share)",
]


@pytest.mark.parametrize("loop", SPELLINGS)
def test_a_broadcast_survives_its_spelling(graftd, loop):
    code = graftd.compile_udf(pregel(f"v.set_value(sum(messages))\n{loop}"))["code"]
    assert "send_to_all" in code


@pytest.mark.parametrize(
    ("reader", "fold"),
    [
        ("t = 0.0\nfor m in messages:\n    t += 0.85 * m", "Sum"),
        ("t = 0.0\nfor m in messages:\n    x = m\n    t = t + x", "Sum"),
        ("inbox = messages\nt = min(inbox, default=0.0)", "Min"),
    ],
)
def test_a_fold_survives_its_spelling(graftd, reader, fold):
    source = pregel(f"{reader}\nv.set_value(t)\nif t < 1:\n    v.send(v, 1.0)")
    assert f"graft.{fold}Mailbox" in graftd.compile_udf(source)["code"]
