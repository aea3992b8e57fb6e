"""Both models' API as the compiler lowers it: handles, aggregators, value types and errors."""

import pytest

from support.udf_cases import Cases, Raises, build, outcome, pie, pregel

PRELUDE = """
KINDS = {"sum": PregelAggregatorType.kInt64SumAggregator,
         "text": PregelAggregatorType.kTextAppendAggregator}

def weight(edge):
    return edge.get_int("w")

def degree(v, label=None):
    return len(v.outgoing_edges(0) if label is None else v.incoming_edges(label))

def setting(context, name, fallback):
    return int(context.get_config(name) or fallback)
"""

PREGEL = {
    "v.id(), v.label(), v.label_id(), v.get_str('name'), v.get_double('x')": (
        ("1", "v", 0, "één", 2.5)
    ),
    "v.id() == '1', v.id() != b'1', v.id() == '01', '' == v.id(), int(v.id())": (
        (True, False, False, False, 1)
    ),
    "[(p.first, p.second) for p in v.properties()][2:4]": [("z", "LONG"), ("x", "DOUBLE")],
    "context.vertex_labels(), context.edge_labels().size(), context.edge_properties(0)[0].first": (
        (["v"], 1, "w")
    ),
    "(context.vertex_label_num(), context.get_edge_label_by_id(0), context.vertex_property_num(0),"
    " context.get_vertex_property_id_by_name(0, 'x'), context.get_edge_property_by_id('e', 0),"
    " context.get_edge_label_id_by_name('none'))": (1, "e", 6, 3, "w", -1),
    "edges = v.outgoing_edges('e')\n"
    "return len(edges), weight(edges[-1]) + weight(edges[0]), bool(v.incoming_edges(0))": (
        (2, 12, True)
    ),
    "[weight(e) for e in v.outgoing_edges(0)[::-1]]": [7, 5],
    "degree(v), degree(v, 'e')": (2, 1),
    "edges = v.outgoing_edges(0)\n"
    "return edges[0] == edges[0], edges[0] == edges[1], len({*edges, *edges})": (True, False, 2),
    "v.outgoing_edges(0)[b]": Raises("IndexError", "return v.outgoing_edges(0)[b]"),
    "max(v.outgoing_edges(0), key=weight).vertex().id()": "3",
    "[e.vertex().id() for e in sorted(v.outgoing_edges(0), key=weight, reverse=True)]": ["3", "2"],
    "near = {e.vertex(): weight(e) for e in v.outgoing_edges(0)}\n"
    "return [near.get(e.vertex(), 0) for e in v.incoming_edges(0)], v in near": ([7], False),
    "held = {'v': v, 'edges': v.outgoing_edges(0), 'context': context, 'key': 'b'}\n"
    "return (held['v'].get_int(held['key']), held['v'] == v, held['edges'].size(),\n"
    "        sum(e.get_int(0) for e in held['edges']), held['context'].superstep(),\n"
    "        held['context'].math.floor(x), len({held['v'], v}))": (2, True, 2, 12, 0, 2, 1),
    "best = None\nfor e in v.outgoing_edges(0):\n"
    "    if best is None or e.get_int(0) > best.get_int(0):\n        best = e\n"
    "return best.vertex().id()": "3",
    "read = v.get_int\nreturn read(0), list(map(v.get_int, ['b', 2]))": (-7, [2, 0]),
    "for name, kind in KINDS.items():\n    context.register_aggregator(name, kind)\n"
    "context.aggregate('sum', b)\n"
    "return [context.get_aggregated_value(name) for name in KINDS]": [0, ""],
    "text = string(b'')\ntext.append(to_string(a))\ntext.append(b',')\ntext.append(to_string(x))\n"
    "return text, text.size()": ("-7,2.500000", 11),
    "context.math.floor(x), context.math.log(z), context.math.M_PI > 3, limits.INT_MAX": (
        (2.0, float("-inf"), True, 2**31 - 1)
    ),
    "setting(context, 'missing', '9'), setting(context, 'given', '9')": (9, 4),
    "int(context.get_config('missing')) if z else 'not reached'": "not reached",
    "y = 1\ny = int(context.get_config('missing'))": (
        Raises("ValueError", "y = int(context.get_config('missing'))")
    ),
    "v.outgoing_edges('nope')": Raises("KeyError", "return v.outgoing_edges('nope')"),
    "v.get_int('nope')": Raises("KeyError", "return v.get_int('nope')"),
    "v.get_int(99)": Raises("IndexError", "return v.get_int(99)"),
    "v.get_int('x')": Raises("TypeError", "return v.get_int('x')"),
    "v.set_value([1, 'a'][z])": Raises("TypeError", "return v.set_value([1, 'a'][z])"),
    "v.send([x, 'a'][z], 1)": Raises("TypeError", "return v.send([x, 'a'][z], 1)"),
    "v.send(v, x)": Raises("ValueError", "return v.send(v, x)"),
}
CASES = Cases(PREGEL, PRELUDE)


@pytest.fixture(scope="module")
def pregel_api(graftd):
    return build(graftd, CASES.source)


@pytest.mark.parametrize("body", PREGEL)
def test_pregel_calls(pregel_api, body):
    expected = PREGEL[body]
    assert CASES.compiled(pregel_api, body, given=4) == (
        expected if isinstance(expected, Raises) else repr(expected)
    )


def test_no_config_is_stale_and_a_failed_query_leaves_nothing(pregel_api):
    body = "setting(context, 'missing', '9'), setting(context, 'given', '9')"
    for given in range(10):
        assert CASES.compiled(pregel_api, body, given="?").name == "ValueError"
        assert CASES.compiled(pregel_api, body, given=given) == repr((9, given))


AGGREGATED = {
    "BoolAnd": ("v.id() != '2'", "False"),
    "BoolOr": ("v.id() == '2'", "True"),
    "BoolOverwrite": ("1", "True"),
    "Int64Min": ("int(v.id())", "1"),
    "Int64Max": ("-int(v.id())", "-1"),
    "Int64Sum": ("True", "4"),
    "Int64Product": ("int(v.id())", "24"),
    "Int64Overwrite": ("7", "7"),
    "DoubleMin": ("int(v.id())", "1.0"),
    "DoubleMax": ("-0.5 * int(v.id())", "-0.5"),
    "DoubleSum": ("0.25", "1.0"),
    "DoubleProduct": ("2", "16.0"),
    "DoubleOverwrite": ("0.5", "0.5"),
    "TextAppend": ("'ab'", "abababab"),
}


def test_every_aggregator_has_its_type(graftd):
    init = "\n".join(
        f"context.register_aggregator('{kind}', PregelAggregatorType.k{kind}Aggregator)\n"
        f"context.aggregate('{kind}', {value})"
        for kind, (value, _) in AGGREGATED.items()
    )
    reads = " ".join(f"{{context.get_aggregated_value('{kind}')}}" for kind in AGGREGATED)
    compute = f'if context.superstep() == 0:\n    return\nv.set_value(f"{reads}")'
    source = pregel(compute, vd="string", init=init)
    values = outcome(build(graftd, source), source, fragments=3)
    assert set(values.values()) == {" ".join(result for _, result in AGGREGATED.values())}


@pytest.mark.parametrize(
    ("name", "parse", "fits", "read", "too_large"),
    [
        ("int32", "int", -(2**31), -(2**31), 2**31),
        ("bool", "int", 1, True, 2),
        pytest.param("uint32", "int", 2**32 - 1, 2**32 - 1, -1, marks=pytest.mark.full),
        pytest.param("uint64", "int", 2**63 - 1, 2**63 - 1, -1, marks=pytest.mark.full),
        pytest.param("char", "int", -128, -128, 128, marks=pytest.mark.full),
        pytest.param("float32", "float", 0.1, 0.10000000149011612, 1e39, marks=pytest.mark.full),
    ],
)
def test_a_value_fits_its_type_or_is_an_error(graftd, name, parse, fits, read, too_large):
    send = f"v.send(v, {parse}(context.get_config('n')))"
    compute = f"if context.superstep() == 0:\n    {send}\nfor m in messages:\n    v.set_value(m)"
    source = pregel(compute, vd=name, md=name)
    program = build(graftd, source)
    assert outcome(program, source, {"n": fits})[1] == read
    assert outcome(program, source, {"n": too_large}) == Raises("OverflowError", send)


def test_combine_is_honoured_where_it_is_no_fold(graftd):
    compute = """
        if context.superstep() == 0:
            for edge in v.outgoing_edges(0):
                v.send(edge.vertex(), v.id())
        v.set_value("|".join(messages))
    """
    combine = "@staticmethod\ndef Combine(messages):\n    return '<' + ''.join(sorted(messages))"
    source = pregel(compute, vd="string", md="string", more=combine)
    assert outcome(build(graftd, source), source) == {1: "<3", 2: "<1", 3: "<12", 4: ""}


TICKETS = """
class Tickets:
    def __init__(self):
        self.count = 0

    def take(self, *other):
        self.count += 1
        return self.count

    next = property(take)
    __len__ = __int__ = __index__ = __neg__ = __add__ = __getitem__ = take

    def __bool__(self):
        return self.take() > 1

    def __lt__(self, other):
        return self.take() > 1

    def __str__(self):
        return "x" * self.take()
"""
CHANGING_MESSAGES = {
    **dict.fromkeys(["t.next", "len(t)", "int(t)", "-t", "t + 1", "t[0]"], (1, 2)),
    **dict.fromkeys(["len(str(t))", "len(f'{t}')", "numbers[t]"], (1, 2)),
    **dict.fromkeys(["1 if t else 0", "1 if t < 1 else 0"], (0, 1)),
    "1 if 2 in items else 0": (1, 0),
}


def test_a_message_that_an_object_computes_is_computed_for_each_edge(graftd):
    compute = (
        "numbers = [0, 1, 2]\nt, items = Tickets(), iter([1, 2])\nv.set_value(sum(messages))\n"
    )
    for case, message in enumerate(CHANGING_MESSAGES):
        compute += (
            f"if context.superstep() == 0 and v.id() == '1' == context.get_config('{case}'):\n"
            f"    for e in v.outgoing_edges(0):\n        v.send(e.vertex(), {message})\n"
        )
    source = pregel(compute, TICKETS, vd="int64", md="int64")
    program = build(graftd, source)
    for case, (message, expected) in enumerate(CHANGING_MESSAGES.items()):
        values = outcome(program, source, {str(case): 1})
        assert (values[2], values[3]) == expected, message


def test_a_nan_replaces_the_least_in_graphscopes_own_spelling(graftd):
    compute = """
        if context.superstep() == 0:
            v.send(v, 5.0)
            v.send(v, math.nan)
        least = 1.0
        for message in messages:
            least = min(message, least)
        v.set_value(least)
    """
    source = pregel(compute)
    assert "graft.MinNanMailbox" in graftd.compile_udf(source)["code"]
    assert repr(outcome(build(graftd, source), source)[1]) in ("nan", "5.0")


PIE_BODY = """
    graphscope.declare(graphscope.Vertex, found)
    case = context.get_config("case")
    if not frag.get_inner_node("v", context.get_config("id"), found):
        if case == "unfound":
            frag.get_node_id(found)
        return
    if case == "outer":
        context.set_node_value(frag.outer_nodes(0)[0], "far")
    held = [frag, context, frag.inner_nodes(0)]
    facts = (
        frag.fnum(), frag.get_node_fid(found) == frag.fid(), frag.get_total_nodes_num(),
        frag.get_outdegree(found, "e"), frag.get_indegree(found, 0), frag.has_child(found, 0),
        frag.get_str(found, "name"), frag.is_outer_node(found), context.is_updated(found),
        frag.get_nodes_num(0) - frag.get_outer_nodes_num(0) == frag.inner_nodes(0).size(),
        sorted(map(frag.get_node_id, (e.neighbor() for e in frag.get_outgoing_edges(found, 0)))),
        held[0].get_int(found, 0), held[1].superstep(), found in held[2], frag.edge_labels(),
    )
    context.set_node_value(found, repr(facts))
"""


def test_pie_calls(graftd):
    init = """
        context.init_value(frag.nodes(0), "v", "", PIEAggregateType.kTextAppendAggregate)
        context.register_sync_buffer(0, MessageStrategy.kSyncOnOuterVertex)
    """
    source = pie(PIE_BODY, vd="string", init=init)
    program = build(graftd, source)
    facts = (3, True, 4, 2, 1, True, "één", False, False, True, ["2", "3"], -7, 1, True, ["e"])
    assert outcome(program, source, {"id": 1}, fragments=3) == {1: repr(facts), 2: "", 3: "", 4: ""}
    assert "far" in outcome(program, source, {"id": 1, "case": "outer"}, fragments=3).values()
    assert outcome(program, source, {"id": 9, "case": "unfound"}) == Raises(
        "UnboundLocalError", "frag.get_node_id(found)"
    )
