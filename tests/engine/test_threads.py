"""Threads, random streams, state that vertices share, and the limit on supersteps."""

import numpy as np
import pytest

from graft import engine
from support.udf_cases import Raises, build, outcome, pregel
from support.udf_hosts import PythonHost

COUNT = 4000


@pytest.fixture(scope="module")
def graph():
    random = np.random.default_rng(1)
    sources, targets = (COUNT * random.random((2, 10 * COUNT)) ** 2).astype(np.int64)
    return engine.Graph.from_edges(sources, targets, {}, vertices=range(COUNT))


SUMS = pregel(
    """
    if int(v.id()) % 700 == int(context.get_config("fails") or "-1"):
        raise ValueError(v.id())
    v.set_value(sum(messages) + random.random() + context.get_aggregated_value("all") / 1e4)
    context.aggregate("all", v.value())
    if context.superstep() < 3:
        for edge in v.outgoing_edges(0):
            v.send(edge.vertex(), v.value() * random.uniform(0.1, 0.2))
        return
    """,
    "import random",
    init='context.register_aggregator("all", PregelAggregatorType.kDoubleSumAggregator)',
)


class TestSums:
    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, graftd, graph):
        assert graftd.compile_udf(SUMS)["interface"]["threads"]
        program = build(graftd, SUMS)
        return lambda fragments=1, **config: program.run(graph, config, fragments=fragments)

    @pytest.mark.parametrize("threads", [2, 5])
    def test_the_same_threads_give_the_same_bits(self, run, threads):
        first, *later = (run(threads=threads) for _ in range(6))
        for each in later:
            assert each.values["v"].tobytes() == first.values["v"].tobytes()
            assert each.aggregators == first.aggregators

    def test_draws_depend_only_on_the_seed(self, run, graph):
        python = PythonHost(1)
        expected = python.run(python.bundle(SUMS), graph, seed=7)
        for fragments, threads in (1, 1), (1, 2), (3, 2):
            assert run(fragments, threads=threads, seed=7).to_dict() == pytest.approx(expected)
        assert run(seed=8).to_dict() != pytest.approx(expected)

    def test_the_first_error_is_reported(self, run):
        for threads in 1, 2, 5:
            with pytest.raises(engine.QueryError) as raised:
                run(threads=threads, fails=600)
            assert raised.value.message == "600"

    def test_each_superstep_is_reported(self, run):
        for fragments in 1, 3:
            history = run(fragments, threads=2).history
            assert history == [(COUNT, 10 * COUNT)] * 3 + [(COUNT, 0)]


SHARED = {
    "a counter": ("SEEN = [0]", "SEEN[0] += 1\nv.set_value(SEEN[0])", "SEEN[0] += 1"),
    "a generator": (
        "import random\nRNG = random.Random(1)",
        "v.set_value(RNG.random())",
        "RNG = random.Random(1)",
    ),
    "a memo that is changed": (
        "import functools\n@functools.cache\ndef seen():\n    return []",
        "ids = seen()\nids.append(v.id())\nv.set_value(len(ids))",
        "def seen():",
    ),
    "a memo of a draw": (
        "import functools, random\n@functools.lru_cache(8)\n"
        "def salt():\n    return random.random()",
        "v.set_value(salt())",
        "def salt():",
    ),
}


@pytest.mark.parametrize("name", SHARED)
def test_shared_state_runs_on_one_thread_and_one_fragment(graftd, graph, name):
    prelude, body, line = SHARED[name]
    source = pregel(body, prelude)
    program, python = build(graftd, source), PythonHost(1)
    expected = python.run(python.bundle(source), graph)
    assert outcome(program, source, {"threads": 2}, graph) == expected
    assert outcome(program, source, {}, graph, 2) == Raises("RuntimeError", line)


def test_a_cache_runs_on_any_number_of_fragments(graftd, graph):
    source = pregel(
        "n = int(v.id()) % 5\nif n not in ROOTS:\n    ROOTS[n] = n**0.5\nv.set_value(ROOTS[n])",
        "ROOTS = {}",
    )
    found = outcome(build(graftd, source), source, {"threads": 2}, graph, 3)
    assert found == {n: (n % 5) ** 0.5 for n in range(COUNT)}


WAVE = pregel(
    """
    if context.get_config("forever"):
        v.set_value(context.superstep())
        return
    if v.id() == "0" or messages:
        v.set_value(context.superstep() + 1)
        for edge in v.outgoing_edges(0):
            v.send(edge.vertex(), 1)
    """,
    vd="int",
    md="int",
)


class TestTheLimit:
    @pytest.fixture(scope="class")
    @classmethod
    def wave(cls, graftd):
        return build(graftd, WAVE)

    @staticmethod
    def path(length):
        return engine.Graph.from_edges(range(length), range(1, length + 1), {})

    def test_the_values_so_far_come_with_the_error(self, wave):
        with pytest.raises(engine.SuperstepLimitError) as raised:
            wave.run(self.path(4), max_supersteps=2, fragments=2)
        assert raised.value.result.to_dict() == {0: 1, 1: 2, 2: 0, 3: 0, 4: 0}

    def test_the_default_spares_a_run_that_makes_progress(self, wave):
        assert wave.run(self.path(12_500)).to_dict()[12_500] == 12_501

    def test_the_default_stops_one_that_does_not(self, wave):
        with pytest.raises(engine.SuperstepLimitError) as raised:
            wave.run(self.path(4), {"forever": "yes"})
        assert raised.value.result.supersteps == 10_000
