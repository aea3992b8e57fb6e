"""What must hold on any engine. A subclass's module supplies `host`, with two fragments."""

import collections
import math
import statistics

import numpy as np
import pandas as pd
import pytest

from graft.engine import QueryError
from support import ROOT

FIXTURES = ROOT / "tests" / "engine" / "fixtures"
CASES = (FIXTURES / "pregel_cases.py").read_text()
# Odd ids belong to one fragment and even ids to the other.
EDGES = pd.DataFrame({"source": [1, 1, 2, 3, 4], "target": [2, 3, 3, 4, 5], "weight": 5})

ERRORS = {
    "division": "ZeroDivisionError",
    "overflow": "OverflowError",
    "raise": "ValueError",
    "long": "RuntimeError",
    "label": "KeyError",
    "label id": "IndexError",
    "property": "IndexError",
    "getter": "TypeError",
    "neighbor": "RuntimeError",
    "unbound": "UnboundLocalError",
}

# A type, and the value of the vertex with the id `n`, which reaches the ends of the type's range.
VALUE_TYPES = {
    "int32": "[-2**31, 2**31 - 1, 0][n % 3]",
    "uint32": "[2**32 - 1, 0][n % 2]",
    "int64": "[-2**63, 2**63 - 1, 0][n % 3]",
    "uint64": "[2**63 - 1, 0][n % 2]",
    "float32": "[0.1, -3e38][n % 2]",
    "double": "[0.1, -1e308][n % 2]",
    "bool": "n % 2 == 0",
    "char": "[-128, 127, 65][n % 3]",
    "string": "['', 'naïve ☃', 'a,b'][n % 3]",
}
RELAY = """
@pregel(vd_type="{type}", md_type="{type}")
class Relay:
    @staticmethod
    def Init(v, context):
        n = int(v.id())
        v.set_value({value})

    @staticmethod
    def Compute(messages, v, context):
        if context.superstep() == 0:
            for edge in v.outgoing_edges(0):
                v.send(edge.vertex(), v.value())
        for message in messages:
            v.set_value(message)
        v.vote_to_halt()
"""


def line_that_fails(name):
    (number,) = (i for i, line in enumerate(CASES.split("\n"), 1) if line.endswith(f": {name}"))
    return number


def check_value_type(host, server, name):
    """Each vertex of a path ends with the value that the one before it started with."""
    graph = host.graph(pd.DataFrame({"source": range(6), "target": range(1, 7)}))
    found = host.run(server.bundle(RELAY.format(type=name, value=VALUE_TYPES[name])), graph)
    expected = {v: eval(VALUE_TYPES[name], {"n": max(v - 1, 0)}) for v in range(7)}
    if name == "float32":
        expected = {v: float(np.float32(value)) for v, value in expected.items()}
    assert found == expected


class HostContract:
    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, host, graftd):
        bundle = graftd.bundle(CASES, filename="cases.py")
        return lambda graph, **config: host.run(bundle, graph, **config)

    @pytest.fixture(scope="class")
    @classmethod
    def graph(cls, host):
        return host.graph(EDGES)

    @pytest.mark.parametrize("error", ERRORS)
    def test_an_error_on_one_fragment_ends_the_query(self, run, graph, error):
        at = 3 if len(error) % 2 else 4
        with pytest.raises(QueryError) as raised:
            run(graph, case="error", error=error, at=at)
        found = raised.value
        assert (found.kind, found.line) == (ERRORS[error], line_that_fails(error))
        assert found.filename == "cases.py"
        if error == "raise":
            assert found.message == f"no good: {at}"

    def test_the_query_after_an_error_succeeds(self, run, graph):
        with pytest.raises(QueryError):
            run(graph, case="error", error="division", at=1)
        assert run(graph, case="error", error="division") == dict.fromkeys(range(1, 6), 1)

    @pytest.mark.parametrize("first", [1, 2])
    def test_a_fragment_with_no_vertices(self, host, run, first):
        graph = host.graph(pd.DataFrame({"source": [first], "target": [first + 2], "weight": 1}))
        assert run(graph, case="aggregator", name="count") == {first: 2, first + 2: 2}
        with pytest.raises(QueryError, match="ZeroDivisionError"):
            run(graph, case="error", error="division", at=first)

    def test_the_tenth_query_is_as_the_first(self, run, graph):
        def total(v):
            ids = sorted(EDGES["target"][EDGES["source"] == v], reverse=True) or [0]
            odd = collections.Counter(number % 2 for number in ids)[1]
            return ids[0] + statistics.median_low(ids) + odd + math.isqrt(v) + 5

        for size, scale in [("small", 2), ("large", 1000)] * 5:
            assert run(graph, case="python", size=size) == {
                v: total(v) * scale for v in range(1, 6)
            }

    @pytest.mark.parametrize(
        ("name", "expected"), [("count", 5), ("highest", -10), ("written", 77), ("ids", 12345)]
    )
    def test_aggregators_span_the_fragments(self, run, graph, name, expected):
        assert set(run(graph, case="aggregator", name=name, at=2).values()) == {expected}

    def test_several_labels(self, host, run):
        vertices = {
            "person": pd.DataFrame({"id": [1, 2, 3], "size": [10, 20, 30]}),
            "city": pd.DataFrame({"id": [1, 2], "name": ["a", "b"], "size": [100, 200]}),
        }
        knows = pd.DataFrame({"from": [1, 2], "to": [2, 3], "weight": [1, 2]})
        lives = pd.DataFrame({"from": [1, 2, 3], "to": [2, 2, 1], "since": 9, "weight": [3, 4, 5]})
        honours = pd.DataFrame({"from": [1, 2], "to": [1, 1], "weight": [6, 7]})
        edges = [
            ("knows", "person", "person", knows),
            ("lives", "person", "city", lives),
            ("honours", "city", "person", honours),
        ]
        graph = host.graph(edges, vertices)
        assert run(graph, case="labels", label="person") == {1: 20001, 2: 101, 3: 401}
        assert run(graph, case="labels", label="city") == {1: 1502, 2: 1102}

    def test_columns_of_every_width(self, host, run):
        columns = {
            "int32": np.array([-7, 2**31 - 1], np.int32),
            "float32": np.array([0.25, -1.5], np.float32),
            "float64": [0.75, 8.0],
            "text": ["", "three"],
        }
        graph = host.graph(pd.DataFrame({"source": [1, 2], "target": [2, 1], **columns}))
        assert run(graph, case="column", name="int32") == {1: -7, 2: 2**31 - 1}
        assert run(graph, case="column", name="float32", getter="double") == {1: 1, 2: -6}
        assert run(graph, case="column", name="text", getter="str") == {1: 0, 2: 5}
        assert run(graph, case="schema", types="INT,FLOAT,DOUBLE,STRING") == {1: 1, 2: 1}
        for name, kind in ("float64", "TypeError"), ("none", "KeyError"):
            with pytest.raises(QueryError) as raised:
                run(graph, case="column", name=name)
            assert (raised.value.kind, raised.value.line) == (kind, line_that_fails("column"))

    def test_get_double_reads_integers_that_a_float_holds(self, host, run):
        columns = {"small": [-7, 3], "large": [1, 2**60], "odd": [1, 2**53 + 1]}
        graph = host.graph(pd.DataFrame({"source": [1, 2], "target": [2, 1], **columns}))
        assert run(graph, case="column", name="small", getter="double") == {1: -28, 2: 12}
        assert run(graph, case="column", name="large", getter="double") == {1: 4, 2: 2**62}
        with pytest.raises(QueryError, match="ValueError: the edge property 'odd' is too large"):
            run(graph, case="column", name="odd", getter="double")

    @pytest.mark.parametrize("text", ["03", "+3", "3.0", ""])
    def test_an_id_equals_only_its_own_text(self, run, graph, text):
        assert -1 not in run(graph, case="ids", at=text).values()

    @pytest.mark.full
    def test_text_ids(self, host, run, graph):
        """In turns with integer ids, for which GraphScope builds another library."""
        named = host.graph(pd.DataFrame({"from": ["a", "bb", "06"], "to": ["bb", "06", "6"]}))
        numbered = run(graph, case="ids", at="3")
        for _ in range(2):
            assert run(named, case="ids", at="6") == {"a": 102, "bb": 202, "06": 201, "6": -1}
            assert run(graph, case="ids", at="3") == numbered
