"""`graft.Graph` from each library's tables and graphs."""

import datetime as dt
import io
import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

from graft import Graph, InputError
from support import ROOT

COLUMNS = {"src": [2, 0, 2], "dst": [0, 1, 1], "weight": [0.5, 2.0, 4.0]}
EDGES = [(0, 1, 2.0), (2, 0, 0.5), (2, 1, 4.0)]


def edges(graph):
    return sorted(graph.edges.itertuples(index=False, name=None))


def vertices(graph):
    return list(graph.vertices.itertuples(index=False, name=None))


def parquet(folder):
    pd.DataFrame(COLUMNS, index=[5, 9, 7]).to_parquet(folder / "edges")
    return folder / "edges"


def parquet_folder(folder):
    for row in range(3):
        pd.DataFrame(COLUMNS)[row : row + 1].to_parquet(folder / f"part-{row}.parquet")
    return folder


SOURCES = {
    "pandas": lambda _: pd.DataFrame(COLUMNS),
    "categories": lambda _: pd.DataFrame(COLUMNS).astype({"src": "category", "dst": "category"}),
    "nullable": lambda _: pd.DataFrame(COLUMNS).astype({"src": "Int32", "dst": "float64"}),
    "grouped": lambda _: pd.DataFrame(COLUMNS).groupby(["src", "dst"]).sum(),
    "dict": lambda _: COLUMNS,
    "tuples": lambda _: EDGES,
    "dicts": lambda _: pd.DataFrame(COLUMNS).to_dict("records"),
    "polars": lambda _: pl.DataFrame(COLUMNS),
    "lazy polars": lambda _: pl.LazyFrame(COLUMNS),
    "arrow": lambda _: pa.table(COLUMNS),
    "arrow batch": lambda _: pa.record_batch(COLUMNS),
    "parquet": parquet,
    "parquet folder": parquet_folder,
    "networkx": lambda _: nx.DiGraph([(u, v, {"weight": w}) for u, v, w in EDGES]),
    "igraph": lambda _: igraph.Graph.TupleList(EDGES, directed=True, weights=True),
    "scipy": lambda _: scipy.sparse.csr_array([[0, 2.0, 0], [0, 0, 0], [0.5, 4.0, 0]]),
    "graph": lambda _: Graph(COLUMNS),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_graph(source, tmp_path):
    graph = Graph(SOURCES[source](tmp_path))
    assert edges(graph) == EDGES
    assert (graph.directed, graph.ids.dtype.kind) == (True, "i")


@pytest.mark.parametrize(
    ("header", "ends"),
    [
        ("txn_id,from_account,to_account", "from_account,to_account"),
        ("Txn Id,To Account,From Account", "From Account,To Account"),
        ("id,accountTo,accountFrom", "accountFrom,accountTo"),
        ("id,receiver,sender", "sender,receiver"),
        ("tail,head", "tail,head"),
        ("head,relation,tail", "head,tail"),
        ("from,to,source", "from,to"),
        ("from,to,from_port,to_port", "from,to"),
        ("a,b,target,source", "source,target"),
        ("a,b,start_time,end_time", "a,b"),
        ("a,b,weight,kind", "a,b"),
        ("user,year", "user,year"),
        ("a,b,c", None),
        ("weight,a,b", None),
        ("year,person,n", None),
        ("a,b,start,end", None),
        ("user,start,end,item", None),
        ("From Bank,Account,To Bank,Account.1", None),
        ("src_ip,dst_ip,src_port,dst_port", None),
        ("to_account,customer", None),
        ("txn_id,to_account,amount", None),
    ],
)
def test_the_ends_are_clear_from_the_names_or_asked_for(header, ends):
    table = {name: [number] for number, name in enumerate(header.split(","))}
    if ends is None:
        with pytest.raises(InputError, match="source=, target="):
            Graph(table)
    else:
        assert list(Graph(table).edges.columns[:2]) == ends.split(",")


def test_columns_that_cannot_be_ids_are_no_ends():
    table = {"at": pd.to_datetime(["2024-01-31"]), "x": [0.5], "a": ["p"], "b": ["q"], "ok": [True]}
    assert list(Graph(table).edges.columns) == ["a", "b", "at", "x", "ok"]
    assert edges(Graph(pd.DataFrame([[1, 2, 3]]))) == [(1, 2, 3)]
    assert edges(Graph({"a": [1], "b": [2], "weight": [3]}, source="b")) == [(2, 1, 3)]


@pytest.mark.parametrize(
    ("sources", "targets", "ids"),
    [
        (np.int64([2**62 + 1]), np.uint64([2**62]), [2**62, 2**62 + 1]),
        (np.int64([2**62 + 1]), np.uint64([2**64 - 1]), [2**62 + 1, 2**64 - 1]),
        (np.int64([-1]), np.uint64([2**64 - 1]), [-1, 2**64 - 1]),
        (np.int64([2**53 + 1]), np.float64([2**53]), [2.0**53, 2**53 + 1]),
        (np.int64([10**12, -3]), np.int64([-3, 7]), [-3, 7, 10**12]),
        (["b", "é"], ["a", "b"], ["a", "b", "é"]),
        ([1, 2], ["x", "y"], [1, 2, "x", "y"]),
        ([(0, 1)], [(0, 0)], [(0, 0), (0, 1)]),
        ([], [], []),
    ],
)
def test_ids_keep_their_type_and_stay_apart(sources, targets, ids):
    graph = Graph({"src": sources, "dst": targets})
    assert [(type(each), each) for each in graph.ids.tolist()] == [(type(i), i) for i in ids]
    assert graph.edges["src"].tolist() == pd.Series(sources).tolist()
    assert graph.edges["dst"].tolist() == pd.Series(targets).tolist()


def test_the_graph_does_not_change_with_its_table():
    frame = pd.DataFrame(COLUMNS)
    graph = Graph(frame)
    frame.loc[:, "weight"] = 0.0
    assert edges(graph) == EDGES


def test_a_symmetric_matrix_holds_each_undirected_edge_once():
    matrix = scipy.sparse.coo_matrix([[1, 5, 0], [5, 0, 0], [0, 0, 0]])
    graph = Graph(matrix, directed=False)
    assert (edges(graph), list(graph.ids)) == ([(0, 0, 1), (0, 1, 5)], [0, 1, 2])


PEOPLE = {"id": [9, 2, 1, 0], "age": [90, 20, 10, 0]}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(PEOPLE),
        pd.DataFrame(PEOPLE)[["age", "id"]],
        pd.DataFrame(PEOPLE).set_index("id"),
        pd.DataFrame(PEOPLE).set_index("id")["age"],
        {"age": [90.5, 20, 10, 0], "person": PEOPLE["id"]},
        pl.DataFrame(PEOPLE),
        "id,age\n9,90\n2,20\n1,10\n0,0\n",
        "person;age\n9;90\n2;20\n1;10\n0;0\n",
        ",id,age\n0,9,90\n1,2,20\n2,1,10\n3,0,0\n",
        "9 90\n2 20\n1 10\n0 0\n",
    ],
)
def test_a_table_of_vertices_adds_properties_and_isolated_vertices(table, tmp_path):
    if isinstance(table, str):
        (tmp_path / "people").write_text(table)
        table = tmp_path / "people"
    graph = Graph(COLUMNS, table)
    assert [(id, int(age)) for id, age in vertices(graph)] == [(0, 0), (1, 10), (2, 20), (9, 90)]
    assert edges(graph) == EDGES


def test_vertices_may_be_bare_ids_and_may_join_another_library_s_graph():
    assert list(Graph(COLUMNS, [7, 1]).ids) == [0, 1, 2, 7]
    assert vertices(Graph({"a": [], "b": []}, {"id": ["x"], "age": [3]})) == [("x", 3)]
    graph = nx.Graph([("b", "a")])
    nx.set_node_attributes(graph, {"a": 1.5, "b": 2.5}, "x")
    joined = Graph(graph, {"id": ["a", "b"], "kind": ["p", "q"]})
    assert (vertices(joined), joined.directed) == ([("a", 1.5, "p"), ("b", 2.5, "q")], False)


def test_row_numbers_are_not_taken_for_the_column_that_the_ends_are_named_after(tmp_path):
    pd.DataFrame({"account": [1, 0], "age": [10, 5]}).to_csv(tmp_path / "accounts")
    graph = Graph({"from_account": [0], "to_account": [1]}, tmp_path / "accounts")
    assert graph.vertices[["id", "age"]].to_numpy().tolist() == [[0, 5], [1, 10]]


def test_a_time_of_day_survives_below_a_date():
    at = [dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, 5)]
    assert Graph({"src": [1, 2], "dst": [2, 1], "at": at}).edges["at"].dt.hour.tolist() == [0, 5]


def test_the_ids_of_two_text_files_are_read_alike(tmp_path):
    (tmp_path / "edges").write_text("1,2\n")
    (tmp_path / "people").write_text("id,age\n1,10\n2,20\n007,70\n")
    graph = Graph(tmp_path / "edges", tmp_path / "people")
    assert vertices(graph) == [("007", 70), ("1", 10), ("2", 20)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"vertices": {"id": [0, 1, 4], "rank": [0, 1, 2]}},
            "lacks 1 of the edges' ends, such as 2",
        ),
        ({"vertices": {"id": ["0", "1", "2"], "x": 1.5}}, "such as 0, .* whose first id is '0'"),
        (
            {"vertices": {"id": [0, 1, 2, 1], "x": 1.5}},
            "row 3 of the vertices: .*`1` is listed twice",
        ),
        ({"vertices": {"id": [0, 1, 2, None], "x": 1.5}}, "row 3 of the vertices: .* is missing"),
        ({"vertices": {"row": [0, 1, 2], "who": [2, 0, 1]}}, "both `row` and `who` could be"),
        ({"vertices": pd.Series([30, 40, 50], name="age")}, "in the index or in the column"),
        ({"vertices": {0: "a", 1: "b"}}, "cannot make a table of the vertices"),
        ({"edges": {1: [2, 3], 2: [3, 4]}}, "a column for each vertex"),
        ({"edges": {"a": {"b": 1}, "b": {}}}, "a column for each vertex"),
        ({"edges": nx.to_pandas_adjacency(nx.path_graph(4))}, "a column for each vertex"),
        ({"edges": [(1, 2), (2, 3, 4)]}, "rows of different lengths"),
        ({"vertices": 3}, "`vertices` must be a table"),
        ({"source": "form", "target": "dst"}, "no column `form`; there are `src`, `dst`"),
        ({"source": "dst", "target": "dst"}, "are both `dst`"),
        (
            {"edges": pd.read_csv(io.StringIO("a,b\n1,2\n"))[["a", "a"]]},
            "two columns have the name",
        ),
        ({"edges": {"a": [[1]], "b": [[2]]}}, "unhashable"),
        ({"edges": nx.Graph(), "source": "a"}, "name columns"),
        ({"edges": scipy.sparse.eye(2, 3)}, "is square"),
    ],
)
def test_what_makes_no_graph_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        Graph(**{"edges": COLUMNS, **arguments})


def test_the_command_starts_without_the_libraries_of_graphs():
    code = "import sys, graft.cli; print({'pandas', 'pyarrow', 'numpy'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "client", capture_output=True)
    assert done.stdout == b"set()\n"
