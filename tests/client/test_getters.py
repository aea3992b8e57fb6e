import pytest

from graft.udf.getters import property_reads, wants_floats

PROGRAM = """
WEIGHT = 0

def Compute(messages, node, context):
    other = edge.vertex()
    node.get_int(0), other.get_str(1), edge.vertex().get_int(b"age"), frag.get_double(u, 2)
    edge.get_double(WEIGHT), edge.get_int("hops"), edge.get_double(lookup())
"""


def test_reads_are_told_apart():
    assert [(read.owner, read.getter, read.key) for read in property_reads(PROGRAM)] == [
        ("vertex", "get_int", 0),
        ("vertex", "get_str", 1),
        ("vertex", "get_int", "age"),
        ("vertex", "get_double", 2),
        ("edge", "get_double", 0),
        ("edge", "get_int", "hops"),
        ("edge", "get_double", None),
    ]


@pytest.mark.parametrize(
    ("column", "expected"),
    [(("edge", 0, "km"), True), (("edge", 1, "hops"), False), (("vertex", 0, "x"), False)],
)
def test_a_column_is_floats_only_if_nothing_reads_it_otherwise(column, expected):
    assert wants_floats(property_reads(PROGRAM), *column) is expected
