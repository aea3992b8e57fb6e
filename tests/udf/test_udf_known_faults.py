"""The source text that GraphScope's own compiler gets wrong, refuses, or cannot build.

a is -7, b is 2, z is 0 and x is 2.5, all read from properties. The graph has four vertices.
"""

import pytest

from support.udf_cases import Cases, Raises, build, outcome, pregel

PRELUDE = """
from math import sqrt

SCALE = 3

def twice(n):
    return 2 * n
"""

MEMBERS = """
OFFSET = 4

@staticmethod
def extra(n):
    "An extra method, with a docstring."
    return n + Cases.OFFSET
"""

N = "context.get_total_vertices_num()"

WRONG_THERE = {
    "a < 0 and b > 0 and z > 0": False,
    "a > 0 or b < 0 or z == 0": True,
    "a - (b + 1)": -10,
    "x / (b * 2)": 0.625,
    "a * (5 % b)": -7,
    "(b ** 3) ** 2": 64,
    "(1 if b > 0 else 2) + 10": 11,
    "(1 if b > 0 else 2) if a > 0 else 3": 3,
    "(a > 0) == (b < 0)": True,
    "(a < z < b) + 1": 2,
    f"{N} - 5": -1,
    f"a < {N}": True,
    "v.get_int(4) * 4": Raises("OverflowError", "return v.get_int(4) * 4"),
    r"v.set_value(b'a\x00z'); return v.value()": "a\0z",
    "if z:\n    y = x\nreturn y": Raises("UnboundLocalError", "return y"),
    "len((5,))": 1,
    "x / z": Raises("ZeroDivisionError", "return x / z"),
    "assert z, 'zero'": Raises("AssertionError", "assert z, 'zero'"),
    "v.set_value(str(a)); return v.value()": "-7",
}

REFUSED_THERE = {
    "p = q = 3\nreturn p + q": 6,
    "h = int('f' * 32 + str(b), 16)\nreturn h % 1000, int('f' * 20, 16) >> 78": (282, 3),
    "sum(i * b for i in range(4))": 12,
    "(y := a + 1) * y": 36,
    "twice(*[b])": 4,
    "y: int\ny = b\nreturn y": 2,
    "f'{a}/{x:.2f}'": "-7/2.50",
    "def inner(n):\n    return n + a\nreturn inner(1)": -6,
    "Cases.extra(b)": 6,
    "[i * j for i in range(1, 3) for j in range(1, 3)]": [1, 2, 2, 4],
    "name = 'total'\n"
    "context.register_aggregator(name, PregelAggregatorType.kInt64SumAggregator)\n"
    "context.aggregate(name, b)\n"
    "return context.get_aggregated_value(name)": 0,
    "'text' if b else 'other'": "text",
}

UNBUILT_THERE = {
    "SCALE * Cases.OFFSET + twice(b) + sqrt(4)": 18.0,
    "context.get_config('case') != '' and v.id() == '1'": True,
    "v.set_value('abc'); return v.value()": "abc",
    "math.inf, math.log(8, 2), 1e999": (float("inf"), 3.0, float("inf")),
    "p = q = 1\ndel p, q\nreturn p": Raises("UnboundLocalError", "return p"),
    "include = b\nreturn include": 2,
}

RIGHT_THERE = {
    "True, False": (True, False),
    "a // b, a % b, a / b, -x // b": (-4, 1, -3.5, -2.0),
    "(a + b) * 3, not (a and z), (z or b) and a": (-15, True, -7),
    "if z:\n    return 1\nelif a > 0:\n    return 2\nreturn 3": 3,
    "for i in range(b):\n    pass\nelse:\n    return i": 1,
    "(lambda n: n * b)(a)": -14,
    r"b'\t\\\"\x7f'": '\t\\"\x7f',
    "a, b = b, a\nreturn a, b": (2, -7),
    "{a: b}[a], [i for i in range(b)]": (2, [0, 1]),
    "try:\n    a // z\nexcept ZeroDivisionError:\n    return 'caught'": "caught",
    "print(a, x)": None,
    "int(context.get_config('case')) > 0, float(context.get_config('case')) > 0": (True, True),
}

EXPECTED = WRONG_THERE | REFUSED_THERE | UNBUILT_THERE | RIGHT_THERE
CASES = Cases(EXPECTED, PRELUDE, MEMBERS)


@pytest.fixture(scope="module")
def known_faults(graftd):
    return build(graftd, CASES.source)


@pytest.mark.parametrize("body", EXPECTED)
def test_a_row_gives_pythons_answer(known_faults, body):
    expected = EXPECTED[body]
    assert CASES.compiled(known_faults, body) == (
        expected if isinstance(expected, Raises) else repr(expected)
    )


def test_a_keyword_that_the_engine_would_drop_is_an_error(graftd):
    (error,) = graftd.compile_udf(pregel("v.get_int(1, foo=3)"), status=422)["diagnostics"]
    assert (error["code"], error["line"]) == ("wrong-arguments", 9)


def test_messages_and_parameters_of_any_name(graftd):
    source = """
@pregel("int64", "int64")
class Renamed:
    @staticmethod
    def Init(vertex, ctx):
        ctx.register_aggregator(b"n", PregelAggregatorType.kInt64SumAggregator)
        ctx.aggregate(b"n", 1)

    @staticmethod
    def Compute(inbox, vertex, ctx):
        z, b = vertex.get_int("z"), 2
        if ctx.superstep() == 0:
            vertex.set_value(z or b)
            for edge in vertex.outgoing_edges(0):
                vertex.send(edge.vertex(), edge.get_int(0))
        if inbox:
            digits = sum(inbox), min(inbox), len(inbox), ctx.get_aggregated_value(b"n")
            vertex.set_value(int("".join(map(str, digits))) * ctx.math.log2(2))
        vertex.vote_to_halt()
"""
    assert outcome(build(graftd, source), source) == {1: 2214, 2: 5514, 3: 8124, 4: 2}
