"""`graft.Vertex`."""


class Vertex:
    """Any vertex of the graph, for a program's annotations and types."""
