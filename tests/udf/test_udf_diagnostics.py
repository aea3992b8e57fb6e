"""Each diagnostic: its code, the text that it points at, and what it says."""

import re

import pytest

from support import ROOT
from support.udf_cases import pie, pregel

SUM = "context.register_aggregator('total', PregelAggregatorType.kInt64SumAggregator)"
PLAIN = pregel("pass")
NESTED_IFS = "".join(f"{' ' * depth}if v.value():\n" for depth in range(70)) + " " * 70 + "return"
DISPATCH = "from functools import singledispatch as s\n@s\ndef f(p): 1\n@f.register\ndef g(): 2"
CALL_CHAIN = "".join(f"def f{n}():\n    return f{n + 1}() + 1\n" for n in range(900))

# The source, then the code, the start of the marked text, and a part of the message or the hint.
ERRORS = [
    ("x = 1\n", "no-program", "", "no @pregel or @pie class"),
    (PLAIN + PLAIN.replace("Program", "Other"), "several-programs", "class Other", "'class'"),
    (PLAIN.replace('")', '", x=1)'), "bad-decorator", "x=1", "vd_type and md_type"),
    (re.sub("@pregel.*", "", PLAIN), "bad-decorator", "class Program", "no @pregel or @pie"),
    (pregel("pass", vd="doubel"), "unknown-type", '"doubel"', "did you mean 'double'"),
    (PLAIN.replace("Compute", "compute"), "missing-method", "class Program", "Compute(messages"),
    (PLAIN.replace("    @staticmethod\n", "", 1), "bad-signature", "def Init", "@staticmethod"),
    (PLAIN.replace("Init(v, context)", "Init(v)"), "bad-signature", "def Init", "(v, context)"),
    (PLAIN.replace("Program:", "Program(Base):"), "unsupported", "Base", "base class"),
    (pregel("x = (1"), "syntax-error", "(", "never closed"),
    (pregel("if v.value():\n    break"), "syntax-error", "break", "outside loop"),
    (pregel("print(end='', end='')"), "syntax-error", "end=''", "repeated"),
    (pregel("f(1, 2)", "def f(p, p): pass"), "syntax-error", "p", "duplicate argument"),
    (pregel("*p, *q = [1]"), "syntax-error", "*p, *q", "multiple starred"),
    (pregel("global total"), "unsupported", "global total", "aggregator"),
    (pregel("await v"), "unsupported", "await v", "'await'"),
    (pregel("yield 1"), "unsupported", "def Compute", "'yield'"),
    (pregel("match 1:\n    case 1: pass"), "unsupported", "match 1:", "'match'"),
    (pregel("eval('1')"), "unsupported", "eval", "eval()"),
    (pregel("v.seen = 1"), "unsupported", "v.seen", "vertex values"),
    (pregel("Program.n = 1"), "unsupported", "Program.n", "attribute of a class"),
    (pregel("print(Program)"), "unsupported", "Program", "constants and static methods"),
    (pregel("A()", "class A:\n    if 1: n = 1"), "unsupported", "if 1", "body of a class"),
    (pregel("A()", "class A(metaclass=type): pass"), "unsupported", "metaclass", "bases"),
    (pregel("A()", "class A:\n    n: InitVar[int]"), "unsupported", "InitVar", "__init__"),
    (pregel("A()", "class A(dict):\n    __n = 1"), "unsupported", "__n", "one underscore"),
    (pregel("f()", "def f(): super()"), "unsupported", "super()", "the class and the instance"),
    (pregel("f(1)", DISPATCH), "not-constant", "f.register", "may change it"),
    (pregel("A().n", "class A:\n    n = 1\nA.n = 2"), "not-constant", "A.n", "may change it"),
    (pregel("sum([1])", "from numpy import *"), "unsupported", "from numpy", "import *"),
    (pregel(NESTED_IFS), "too-complex", "", "nested too deeply"),
    (pregel("f0()", CALL_CHAIN + "def f900(): return 0"), "too-complex", "", "nested too deeply"),
    (pregel("total = 1\nv.set_value(totl)"), "undefined-name", "totl", "did you mean 'total'"),
    (pie("frag.get_node(0, '1', u)"), "undefined-name", "u", "graphscope.declare"),
    (pregel("print(N)", "N = 1\nif N:\n    N = 2"), "not-constant", "N", "not compiled"),
    (pregel("print(N)", "N = 1\nN += 1"), "not-constant", "N", "not compiled"),
    (pregel("print(T)", "T = {}\nT[1] = 2"), "not-constant", "T[1]", "may change it"),
    (
        pregel("print(T)", "T = [1]\nU = T\nU.append(2)"),
        "not-constant",
        "U.append",
        "may change it",
    ),
    (pregel("print(T)", "T = [1]\ndef f(p): p[0] = 2\nf(T)"), "not-constant", "f(T)", "may change"),
    (
        pregel("print(Program.N)", more="N = 1") + "Program.N = 2\n",
        "not-constant",
        "Program.N",
        "may change it",
    ),
    (
        pregel("print(R.random())", "import random\nR = random.Random()\nR.seed(1)"),
        "not-constant",
        "R.seed",
        "may change it",
    ),
    (
        pregel("print(T)", "T = {1: [[]]}\nfor k, p in T.items():\n for q in p:\n  q.append(k)"),
        "not-constant",
        "q.append",
        "may change it",
    ),
    (pregel("print(N)", "def f(): return N\nN = f()"), "not-constant", "N", "in terms of itself"),
    (pregel("print(N)", "N = !ls"), "undefined-name", "!", "'_'"),
    (pregel("v.set_valeu(1)"), "unknown-method", "set_valeu", "did you mean 'set_value'"),
    (pregel("context.vote_to_halt()"), "unknown-method", "vote_to_halt", "a vertex has the method"),
    (pie("frag.superstep()"), "unknown-method", "superstep", "the context has the method"),
    (pregel("math.sqr(2)"), "unknown-attribute", "math.sqr", "did you mean 'sqrt'"),
    (pregel("print(Program.LIMT)", more="LIMIT = 1"), "unknown-attribute", "Program.", "'LIMIT'"),
    (pregel(SUM.replace("Int64", "Int")), "unknown-attribute", "Pregel", "kInt64SumAggregator"),
    (pregel("v.outgoing_edges()"), "wrong-arguments", "v.outgoing_edges()", "(edge_label)"),
    (pregel("f(1, 2)", "def f(p): pass"), "wrong-arguments", "f(1, 2)", "takes 1 positional"),
    (pregel("f(q=2)", "def f(p): pass"), "wrong-arguments", "f(q=2)", "unexpected keyword"),
    (pregel("f()", "def f(p): pass"), "wrong-arguments", "f()", "missing the argument 'p'"),
    (pregel("v.send(0.5, 1)"), "wrong-type", "0.5", "must be a vertex"),
    (pregel("v.set_value('1')"), "wrong-type", "'1'", "must be a number"),
    (pregel("v.set_value(1)", vd="str"), "wrong-type", "1", "must be text"),
    (pregel("v.get_int(0.5)"), "wrong-type", "0.5", "an integer or a name"),
    (pregel("print(context.get_config('n') < 5)"), "wrong-type", "context.", "convert with int()"),
    (pregel("for e in v: pass"), "wrong-type", "v", "not a vertex"),
    (pregel("context.register_aggregator('n', 3)"), "wrong-type", "3", "PregelAggregatorType"),
    (
        pregel("pass", more="@staticmethod\ndef Combine(messages):\n    pass"),
        "wrong-type",
        "def Combine",
        "not None",
    ),
    (
        pie("context.init_value(frag.nodes(0), 0, 0, PIEAggregateType.kTextAppendAggregate)"),
        "wrong-type",
        "PIEAggregateType.kText",
        "must be text",
    ),
    (pregel("v.set_value(2**31)", vd="int32"), "out-of-range", "2**31", "2147483647"),
    (pregel("v.set_value(math.inf)", vd="int64"), "out-of-range", "math.inf", "whole numbers"),
    (
        pregel("context.aggregate('totl', 1)", init=SUM),
        "unregistered-aggregator",
        "'totl'",
        "did you mean 'total'",
    ),
    (
        pie("context.register_sync_buffer(0, MessageStrategy.kAlongEdgeToOuterVertex)"),
        "unsupported-strategy",
        "MessageStrategy.",
        "kSyncOnOuterVertex",
    ),
    (
        pie("for u in frag.nodes(0):\n    context.set_node_value(u, 1)", init="pass"),
        "no-init-value",
        "context.set_node_value",
        "init_value",
    ),
]

SEND = "for e in v.outgoing_edges(0):\n    v.send(e.vertex(), 1)"

ADVICE = [
    (PLAIN.replace("v.vote_to_halt()", ""), "never-halts", "def Compute", "no vertex ever votes"),
    (pregel(SEND), "never-halts", "v.send(", "every call of Compute sends"),
    (pie("pass", inceval="print(1)"), "no-sync-buffer", "def IncEval", "never runs"),
    (
        pregel("for e in v.outgoing_edges(0):\n    u = e.vertex()\n    v.set_value(u.value())"),
        "neighbour-state",
        "u.value()",
        "another worker",
    ),
    (
        pregel("random.random()", "import random\nrandom.seed(1)"),
        "ignored-call",
        "random.s",
        "seed",
    ),
    (
        pregel("print(T)", "import numpy\nT = numpy.ones(2)\nT.put(0, 2)"),
        "ignored-call",
        "T.",
        "'T'",
    ),
    (
        pregel("add(1)", "T = []\ndef put(x):\n    T.append(x)\ndef add(x):\n    put(x)\nadd(22)"),
        "ignored-call",
        "add(22)",
        "'T'",
    ),
    (pregel("print(v.id() == 6)"), "never-equal", "v.id() == 6", "ids and config values are text"),
    (
        pregel("best = 'none'\nif messages:\n    best = 1.5\nprint(best)"),
        "python-object",
        "best",
        "both text and a float",
    ),
    (pregel("items = [1]\ndel items[::2]"), "python-object", "items", "line 10 needs a list"),
    (pregel("parts = v.id().splitlines()"), "python-object", "parts", "line 9 has a value"),
]

SCHEMA = {
    "vertex": {"person": [["age", "LONG"]], "city": [["area", "double"]]},
    "edge": {"knows": [["since", "int32"]], "road": [["length", "DOUBLE"]]},
}

SCHEMA_ERRORS = [
    ("v.get_str('age')", "'age'", "use get_int()"),
    ("v.get_int('aeg')", "'aeg'", "did you mean 'age'"),
    ("v.get_int(1)", "1", "no vertex property 1"),
    ("v.outgoing_edges('know')", "'know'", "did you mean 'knows'"),
    ("for e in v.outgoing_edges('road'):\n    e.get_int(0)", "0", "'length', which is DOUBLE"),
    ("[e.get_int('since') for e in v.incoming_edges('road')]", "'since'", "the label 'road'"),
]


def check(source, diagnostics, code, marked, words):
    assert {each["code"] for each in diagnostics} == {code}, diagnostics
    first = diagnostics[0]
    assert source.splitlines()[first["line"] - 1][first["column"] - 1 :].startswith(marked), first
    assert words in f"{first['message']} {first.get('hint')}", first


def named(rows):
    return [pytest.param(*row, id=f"{row[1]}-{row[2]}") for row in rows]


@pytest.mark.parametrize(("source", "code", "marked", "words"), named(ERRORS))
def test_an_error(graftd, source, code, marked, words):
    check(source, graftd.compile_udf(source, status=422)["diagnostics"], code, marked, words)


@pytest.mark.parametrize(("source", "code", "marked", "words"), named(ADVICE))
def test_advice_fails_only_a_strict_request_and_only_if_it_warns(
    graftd, source, code, marked, words
):
    check(source, graftd.compile_udf(source)["diagnostics"], code, marked, words)
    graftd.compile_udf(source, strict=True, status=200 if code == "python-object" else 422)


@pytest.mark.parametrize(("body", "marked", "words"), SCHEMA_ERRORS)
def test_a_getter_that_contradicts_the_schema(graftd, body, marked, words):
    source = pregel(body)
    graftd.compile_udf(source)
    reply = graftd.compile_udf(source, schema=SCHEMA, status=422)
    check(source, reply["diagnostics"], "schema-mismatch", marked, words)


def test_a_getter_that_fits_some_label_passes(graftd):
    body = "v.get_int(0), v.get_double(0)\nfor e in v.outgoing_edges(1):\n    e.get_int('since')"
    assert graftd.compile_udf(pregel(body), schema=SCHEMA)["diagnostics"] == []


def test_one_run_reports_every_error(graftd):
    source = pregel("v.valeu()\nprint(missing)\nv.send(0.5, 2)").replace("Init(v, ", "Init(")
    codes = [each["code"] for each in graftd.compile_udf(source, status=422)["diagnostics"]]
    assert codes == ["bad-signature", "unknown-method", "undefined-name", "wrong-type"]


def test_a_constant_that_other_code_only_reads_is_fine(graftd):
    graftd.compile_udf(pregel("print(T)", "T = [1]\ndef f(p): return p[0] + len(p)\nprint(f(T))"))


def test_a_seed_that_the_program_does_not_need_is_no_warning(graftd):
    source = pregel("random.Random(2).random()", "import random\nrandom.seed(1)")
    assert graftd.compile_udf(source)["diagnostics"] == []


def test_an_error_that_the_program_catches_is_left_to_it(graftd):
    graftd.compile_udf(pregel("try:\n    v.id() + 1\nexcept TypeError:\n    pass"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"vd_typ": "double"}, "vd_type"),
        ({"model": "pregal"}, "pregel"),
        ({"schema": {"edges": {}}}, "edge"),
        ({"schema": {"edge": {"e": [["w"]]}}}, "[NAME, TYPE]"),
        ({"schema": {"edge": {"e": [["w", "duoble"]]}}}, "double"),
    ],
)
def test_a_bad_option(graftd, options, words):
    assert words in graftd.compile_udf(PLAIN, status=400, **options)["detail"]


def test_several_files_are_refused(graftd):
    reply = graftd.compile_udf({"a.py": PLAIN, "b.py": ""}, status=400)
    assert [each["code"] for each in reply["diagnostics"]] == ["one-source"]


def test_every_code_is_tested_and_documented():
    table = (ROOT / "compiler" / "udf" / "messages.c").read_text()
    codes = set(re.findall(r'(?:ERROR\(|WARNING\(|\.code = )\s*"([a-z-]+)"', table))
    assert codes == {row[1] for row in ERRORS + ADVICE} | {"schema-mismatch", "one-source"}
    manual = (ROOT / "docs" / "udf.md").read_text()
    assert {code for code in codes if f"| `{code}` |" not in manual} == set()
