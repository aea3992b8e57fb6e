"""The engine's own duties, on programs typed by hand: graphs, builds, limits and interruption."""

import io
import math
import os
import signal
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graft import engine
from graft.engine import EdgeTable, Graph, VertexTable, cache
from support import hand_typed, udf_examples

UNREACHED = 1e9
PATH = Graph.from_edges([1, 2], [2, 3], {"weight": [5, 7]})


def program(name="sssp_pregel", **options):
    return engine.build(hand_typed.bundle(name, **options), optimize=False)


def with_member(name, text):
    with zipfile.ZipFile(io.BytesIO(hand_typed.bundle("sssp_pregel"))) as archive:
        files = {member: archive.read(member) for member in archive.namelist()}
    return hand_typed.pack({**files, name: text})


@pytest.mark.parametrize("fragments", [1, 2, 7])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("to_id", [int, "v{}".format], ids=["integers", "text"])
@pytest.mark.parametrize("name", ["sssp_pregel", "sssp_pie"])
def test_shortest_paths(name, to_id, directed, fragments):
    sample = udf_examples.sample_graph()
    sample = sample if directed else sample.to_undirected()
    sources, targets, weights = zip(*sample.edges(data="weight"))
    graph = Graph.from_edges(
        list(map(to_id, sources)),
        list(map(to_id, targets)),
        {"weight": weights},
        vertices=list(map(to_id, sample)),
        directed=directed,
    )
    result = program(name).run(graph, {"src": to_id(13)}, fragments=fragments)
    expected = udf_examples.shortest_paths(sample, 13)
    assert result.to_dict() == {to_id(v): min(d, UNREACHED) for v, d in expected.items()}


def test_a_long_path_crosses_the_words_of_the_vertex_sets():
    n = 9000
    graph = Graph.from_edges(range(n, 0, -1), range(n - 1, -1, -1), {"weight": [1] * n})
    result = program().run(graph, {"src": n}, fragments=2)
    assert result.values["v"].tolist() == list(range(n, -1, -1))
    assert result.supersteps == n + 1


@pytest.mark.parametrize("fragments", [1, 3])
def test_graphs_with_no_edges_or_vertices(fragments):
    lonely = Graph.from_edges([], [], vertices=["a"])
    assert program().run(lonely, {"src": "a"}, fragments=fragments).to_dict() == {"a": 0}
    assert program().run(Graph.from_edges([], []), fragments=fragments).to_dict() == {}


def test_tables_can_share_an_edge_label():
    graph = Graph(
        [VertexTable("a", [1]), VertexTable("b", [2, 3])],
        [
            EdgeTable("e", [0], [1], {"w": [4]}, "a", "b"),
            EdgeTable("e", [1], [0], {"w": [2]}, "b", "b"),
        ],
    )
    result = program().run(graph, {"src": 1}, fragments=2)
    assert result.to_dict("b") == {2: 6, 3: 4}
    with pytest.raises(engine.GraphError, match="name one"):
        result.to_dict()


def test_a_graph_keeps_its_own_copy_of_the_data():
    weights = np.array([5])
    graph = Graph.from_edges([1], [2], {"weight": weights})
    weights[0] = 9
    assert program().run(graph, {"src": np.int64(1)}).to_dict() == {1: 0, 2: 5}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Graph.from_edges([1], ["a"]), "all integers or all text"),
        (lambda: Graph.from_edges([1, "a"], [1, 2]), "found int, str"),
        (lambda: Graph.from_edges([1.5], [2]), "integers or text"),
        (lambda: Graph.from_edges([2**63], [2]), "64 bits"),
        (lambda: Graph.from_edges([1, 2], [2]), "unequal numbers"),
        (lambda: Graph.from_edges([1], [2], {"w": [1, 2]}), "2 values for 1 rows"),
        (lambda: Graph.from_edges([1, 1], [2, 3], {"w": ["a", math.nan]}), "found float, str"),
        (lambda: Graph([VertexTable("v", [4, 4])], []), "repeat the id 4"),
        (lambda: Graph([VertexTable("v", [4])], [EdgeTable("e", [0], [1])]), "must be positions"),
        (lambda: Graph([VertexTable("v", [4])], [EdgeTable("e", [-1], [0])]), "must be positions"),
        (lambda: Graph([VertexTable("v", [4])], [EdgeTable("e", [0], [0], {}, "u")]), "label 'u'"),
        (lambda: program().run(PATH, fragments=0), "from 1 to"),
    ],
)
def test_bad_graphs_are_refused(make, message):
    with pytest.raises(engine.GraphError, match=message):
        make()


def test_the_superstep_limit_is_exact():
    steps = []
    assert program().run(PATH, {"src": 1}, max_supersteps=3, progress=steps.append).supersteps == 3
    assert steps == [1, 2, 3]
    with pytest.raises(engine.SuperstepLimitError, match="after 2 supersteps"):
        program().run(PATH, {"src": 1}, max_supersteps=2)
    with pytest.raises(engine.SuperstepLimitError, match=r"after 1 superstep$"):
        program().run(PATH, {"src": 1}, max_supersteps=1)


def test_an_error_reads_as_it_does_on_graphscope():
    with pytest.raises(engine.QueryError) as raised:
        program().run(Graph.from_edges([1], [2], {"weight": [0.5]}), {"src": 1}, fragments=2)
    assert str(raised.value) == (
        "TypeError: get_int() cannot read the edge property 'weight', which is DOUBLE; "
        "get_double() can (sssp.py, line 16)"
    )
    reported = f"frame.cc:203: Query -> The query raised {raised.value}\n" * 2
    assert engine.QueryError.parse(reported).args == raised.value.args
    assert engine.QueryError.parse("out of memory") is None


def test_ctrl_c_stops_an_endless_loop(capfd):
    loop = """\
    if v.has_id(source):
        print("spinning")
        while True:
            graft.poll()
    v.vote_to_halt()"""
    spinner = program(edit=lambda text: text.replace("    v.vote_to_halt()", loop))
    # Typed code holds the interpreter lock, so no thread could send the signal.
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            spinner.run(PATH, {"src": 1})
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert capfd.readouterr().out == "spinning\n"
    assert set(spinner.run(PATH).to_dict().values()) == {UNREACHED}


def test_queries_in_threads_keep_apart():
    shared, together = program(), threading.Barrier(2, timeout=120)

    def query(src):
        return shared.run(PATH, {"src": src}, progress=lambda step: step == 1 and together.wait())

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(query, [1, 2])
    assert first.to_dict() == {1: 0, 2: 5, 3: 12}
    assert second.to_dict() == {1: UNREACHED, 2: 0, 3: 7}


def test_only_an_edit_is_built(monkeypatch):
    program()
    comment = f"# {os.urandom(8).hex()}\n"
    bundle = hand_typed.bundle("sssp_pregel", edit=lambda text: text + comment)
    stages = []
    assert engine.build(bundle, optimize=False, progress=stages.append).built
    assert not engine.build(bundle, optimize=False, progress=stages.append).built
    monkeypatch.setattr("graft.engine.program._programs", {})  # as in a new process
    again = engine.build(bundle, optimize=False, progress=stages.append)
    assert not again.built
    assert stages == ["translating", "compiling"]
    assert again.run(PATH, {"src": 2}).to_dict()[3] == 7


def test_the_cache_evicts_the_oldest_and_retries_a_failure(monkeypatch, tmp_path):
    monkeypatch.setenv("GRAFT_CACHE", str(tmp_path))
    with pytest.raises(ZeroDivisionError):
        cache.provide("things", "a", lambda folder: 1 / 0, keep=2)
    for age, key in enumerate("abc"):
        entry, made = cache.provide("things", key, lambda folder: None, keep=2)
        assert made
        os.utime(entry, (age, age))
    assert sorted(path.name for path in entry.parent.iterdir()) == ["b", "c"]


@pytest.mark.parametrize(
    ("bundle", "message"),
    [
        (lambda: b"class Program: pass", "not a bundle"),
        (lambda: hand_typed.pack({"seed.pyx": ""}), "not made by Graft"),
        (lambda: with_member("graft/manifest.json", '{"host_interface": 99}'), "upgrade"),
        (lambda: with_member("other.pyx", ""), "exactly one .pyx"),
        (lambda: hand_typed.bundle("sssp_pregel", edit=lambda text: "x = (\n"), "(?s)Cython.*x = "),
    ],
)
def test_bad_bundles_are_refused(bundle, message):
    with pytest.raises(engine.BuildError, match=message):
        engine.build(bundle(), optimize=False)


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(engine.BuildError, match="no-such-compiler does not run"):
        program()


@pytest.mark.parametrize("count", [1, 2**16, 2**17 + 5])
def test_each_vertex_s_edges_are_in_the_order_of_their_rows(count):
    sources, targets = np.random.default_rng(1).integers(0, count, (2, 300_000))
    edges = EdgeTable("e", sources, targets, {"row": np.arange(300_000)})
    (fragment,) = Graph([VertexTable("v", np.arange(count))], [edges]).fragments(1)
    order, adjacency = np.argsort(sources, kind="stable"), fragment.adjacency(0, False)
    assert np.array_equal(adjacency.offsets, np.searchsorted(sources[order], range(count + 1)))
    assert np.array_equal(adjacency.targets, targets[order])
    assert np.array_equal(fragment.edge_column(0, False, 0).values, order)
