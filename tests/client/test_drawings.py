"""What a graph and a result show in a notebook."""

import base64
import pickle
import re
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import graft
from support.programs import shortest_paths


def html(shown):
    return DisplayFormatter().format(shown)[0]["text/html"]


def drawn_texts(page):
    (image,) = re.findall(r'base64,([^"]+)', page)
    svg = ElementTree.fromstring(base64.b64decode(image))
    return sorted(each.text for each in svg.iter("{http://www.w3.org/2000/svg}text"))


def distances(graph, src):
    return graft.load_udf(shortest_paths()).run(graph, src=src, engine="python")


@pytest.mark.parametrize("directed", [True, False])
def test_a_small_graph_and_its_result_are_drawn(directed):
    graph = graft.Graph({"src": ["a"], "dst": ["b"], "km": [1.5]}, ["c"], directed=directed)
    assert drawn_texts(html(graph)) == ["1.5", "a", "b", "c"]
    page = html(distances(graph, "a"))
    assert drawn_texts(page) == ["0", "1.5", "1.5", "a", "b", "c", "inf"]
    assert "<table" in page


def test_text_stays_text():
    ids = ['"]; x [label="', "\\N &amp; <b>"]
    page = html(graft.Graph({"src": ids[:1], "dst": ids[1:], "<script>": ["\\"]}))
    assert drawn_texts(page) == sorted([*ids, "\\"])
    assert "<script>" not in page


def test_a_large_run_shows_only_its_supersteps():
    graph = nx.DiGraph([(0, leaf, {"km": 1}) for leaf in range(1, 500)])
    page = html(distances(graph, 0))
    assert "<img" not in page
    assert re.findall(r'title="(superstep[^"]+)"', page) == [
        *("superstep 0: 500", "superstep 1: 499"),
        *("superstep 0: 499", "superstep 1: 0"),
    ]


def test_a_result_is_a_plain_table_for_all_else():
    result = distances({"src": [1], "dst": [2], "km": [1.5]}, 1)
    assert type(result) is pd.DataFrame
    assert pickle.loads(pickle.dumps(result)).equals(result)
    assert "<img" not in html(result.head(1))
    result.drop(index=0, inplace=True)
    assert "<img" not in html(result)


def test_without_graphviz_the_page_says_so(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs Graphviz" in html(graft.Graph({"src": [1], "dst": [2]}))
