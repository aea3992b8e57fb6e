import pytest

from graft.udf.getters import compiled_reads, property_reads
from support.programs import shortest_paths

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


def test_a_test_for_nan_is_noticed():
    for test, expected in (("math.isnan(x)", True), ("x != x", True), ("x != y", False)):
        (read,) = property_reads(f"x = edge.get_double(0)\n{test}")
        assert read.expects_nan is expected


@pytest.mark.parametrize(
    ("test", "expected"), [("math.isnan", True), ("math.isfinite", True), ("abs", False)]
)
def test_a_bundle_shows_its_getters_and_its_test_for_nan(graftd, test, expected):
    code = graftd.compile_udf(shortest_paths(f"{test}(edge.get_double(0))"))["code"]
    assert {(read.getter, read.expects_nan) for read in compiled_reads(code)} == {
        ("get_double", expected)
    }
