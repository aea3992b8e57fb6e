import pytest

from differential import graph
from graft import engine


@pytest.fixture(scope="module")
def inputs():
    ids = list(graph.VERTICES)
    starts, ends, *columns = zip(*graph.EDGES)
    properties = dict(zip(graph.VERTEX_PROPERTIES, map(list, zip(*graph.VERTICES.values()))))
    edges = engine.EdgeTable(
        "e",
        [ids.index(each) for each in starts],
        [ids.index(each) for each in ends],
        dict(zip(graph.EDGE_PROPERTIES, map(list, columns))),
    )
    return engine.Graph([engine.VertexTable("v", ids, properties)], [edges])
