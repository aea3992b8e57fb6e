"""The graph that generated programs run on: each vertex is one set of inputs."""

from graft import engine

NAN = float("nan")

VERTEX_PROPERTIES = ["a", "b", "x", "y", "s"]
VERTICES = {
    1: (-7, 2, 2.5, -0.75, "ab"),
    2: (3, -4, -1.5, 8.0, "42"),
    3: (0, 1, 0.0, 1e-3, ""),
    4: (12, 12, 3.0, 0.1, "é x"),
    5: (2**53 + 1, -(2**63), float(2**53), NAN, "-5"),
}

# Inboxes: none for 1, one message for 2, three for 3, a NaN for 4, and huge ones for 5.
EDGE_PROPERTIES = ["count", "weight"]
EDGES = [
    (1, 2, 5, 1.5),
    (1, 3, 2, 0.25),
    (2, 3, -4, -8.0),
    (4, 3, 8, 3.0),
    (1, 4, 1, NAN),
    (2, 4, 2, 1.0),
    (3, 4, 2, -2.0),
    (3, 5, 2**62, float("inf")),
    (4, 5, 2**62 + 1, 4.0),
]

CONFIG = {"n": "6", "ratio": "0.25"}


def _loaded():
    ids = list(VERTICES)
    starts, ends, *columns = zip(*EDGES)
    properties = dict(zip(VERTEX_PROPERTIES, map(list, zip(*VERTICES.values()))))
    edges = engine.EdgeTable(
        "e",
        [ids.index(each) for each in starts],
        [ids.index(each) for each in ends],
        dict(zip(EDGE_PROPERTIES, map(list, columns))),
    )
    return engine.Graph([engine.VertexTable("v", ids, properties)], [edges])


GRAPH = _loaded()
