import gzip

import pytest

from graft import InputError, read_edges

EDGES = [[1, 2, 0.5], [2, 3, 2.0], [3, 1, 4.0]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "edges"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_edges(path, **options)

    return read


def rows(frame):
    return [list(row) for row in frame.itertuples(index=False)]


@pytest.mark.parametrize(
    "content",
    [
        "1,2,0.5\n2,3,2\n3,1,4\n",
        "1\t2\t0.5\n2\t3\t2\n3\t1\t4",
        "  1   2 0.5\n2\t3  2 \n3 1\t4\n",
        "1;2;0.5\r\n2;3;2\r\n3;1;4\r\n;;\r\n",
        "1,2,0.5\r2,3,2\r3,1,4\r",
        "\ufeffsrc,dst,weight\n1, 2, 0.5\n2 ,3,2\n\n3,1,4\n",
        "\ufeff1,2,0.5\n2,3,2\n3,1,4\n",
        "a b c\n1 2 0.5\n2 3 2\n3 1 4\n",
        "# roads, 2026\n# FromNodeId\tToNodeId\n1 2 5e-1 # short\n2 3 2\n  # gap\n3 1 4\n",
        "% asym weighted\n1 2 0.5\n2 3 2\n3 1 4\n",
        '"from","to","cost"\n"1","2","0.5"\n"2","3","2"\n"3","1","4"\n',
        "1,2,0.5,\n2,3,2,\n3,1,4,\n",
        ",source,target,weight\n0,1,2,0.5\n1,2,3,2\n2,3,1,4\n",
        "weight,target,source\n0.5,2,1\n2,3,2\n4,1,3\n",
        "src,dst,2020\n1,2,0.5\n2,3,2\n3,1,4\n",
        "1e+00 2 0.5\n2 3 2\n3 1e+00 4\n",
        "1.000e+00 2.000e+00 5.0e-01\n2.0 3.0 2.0\n3.0 1.0 4.0\n",
        gzip.compress(b"u v w\r\n1 2 0.5\r\n2 3 2\r\n3 1 4\r\n"),
    ],
)
def test_every_usual_form_gives_the_same_edges(read, content):
    frame = read(content)
    assert rows(frame) == EDGES
    assert [dtype.kind for dtype in frame.dtypes] == ["i", "i", "f"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("ann bob\nbob cy\n", [["ann", "bob"], ["bob", "cy"]]),
        ("Source,Target\nann,bob\n", [["ann", "bob"]]),
        ("ann bob 1\ncy dee 2\n", [["ann", "bob", 1], ["cy", "dee", 2]]),
        ("x y w\nann bob 1\n", [["ann", "bob", 1]]),
        ("u v\nv w\n", [["u", "v"], ["v", "w"]]),
        ("007,7\n7,8\n", [["007", "7"], ["7", "8"]]),
        ("NA,null,1\nnull,nan,2\n", [["NA", "null", 1], ["null", "nan", 2]]),
        ("New York\tZürich\t1\n", [["New York", "Zürich", 1]]),
        ('"Doe, J" "#tag" 1\n', [["Doe, J", "#tag", 1]]),
        ("ann,#tag,1\n", [["ann", "#tag", 1]]),
        ("1,2,road\n2,3,rail\n", [[1, 2, "road"], [2, 3, "rail"]]),
        ("9007199254740993 1 9007199254740993\n", [[2**53 + 1, 1, 2**53 + 1]]),
        ("a,b,start,end\n1,2,3,4\n", [[1, 2, 3, 4]]),
        ("start,end,src,dst\n1,2,3,4\n", [[3, 4, 1, 2]]),
        ("time,amount,to_id,from_id\n1,2,3,4\n", [[4, 3, 1, 2]]),
    ],
)
def test_ids_and_properties_keep_their_values(read, content, expected):
    assert rows(read(content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# c\n1,2,3\n\n2,3\n", "edges:4: this line has 2 fields, but line 2 has 3"),
        ("Roads\n1,2\n", "edges:1: an edge needs a source and a target"),
        ("s,t,w\n1,2,3\n2,3,n/a\n3,4,5\n", "edges:3: in column 3, `n/a` is not a number"),
        ("1,2,3\n2,3,\n", "edges:2: in column 3, a number is missing"),
        ("1;2;0,5\n2;3;1,5\n", "edges:1: in column 3, `0,5` is not a number"),
        ("1 2 0,5\n", "edges:1: `1 2 0` is not one id"),
        ("1,,5\n2,,6\n", "edges:1: a vertex id is missing"),
        ("1,2\n2,NA\n", "edges:2: a vertex id is missing"),
        ("1.0,2.0\nnan,1.0\n", "edges:2: a vertex id is missing"),
        ("1,2\n,3\n", "edges:2: a vertex id is missing"),
        ('1,2\n"2,3\n3,4\n', "edges:2: a quote is not closed"),
        ("ann bob\ncy dee\n", "edges:1: cannot tell whether `ann`, `bob` is a header"),
        ("src,dst\n1,2\nsrc,dst\n2,3\n", "edges:3: the header stands here again"),
        ("Roads,\nsrc,dst\n1,2\n2,3\n", "edges:1: a column has no name; if this line is a title"),
        ("1,2\n2,\0\n", "edges:2: a NUL byte"),
        ("src,dst\n", "edges:1: no edges follow the header"),
        ("1 2 {'weight': 3}\n", "edges:1: properties must be columns"),
        ("# nothing\n", "holds no edges"),
        ("%%MatrixMarket matrix\n3 3 1\n1 2 1\n", "Matrix Market"),
        ("a,b\nb,Zürich\n".encode("latin-1"), "edges:2: the text is not UTF-8"),
        ("1,2\n".encode("utf-16"), "edges:1: the text is not UTF-8"),
        (gzip.compress(b"1,2\n" * 100)[:-9], "cannot read"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(InputError) as caught:
        read(content)
    assert message in str(caught.value)


def test_the_caller_settles_an_ambiguous_header(read):
    assert rows(read("ann bob\ncy dee\n", header=True)) == [["cy", "dee"]]
    assert rows(read("ann bob\ncy dee\n", header=False)) == [["ann", "bob"], ["cy", "dee"]]
