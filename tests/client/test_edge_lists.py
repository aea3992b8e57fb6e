"""Text files of edges, as people save them."""

import gzip

import pandas as pd
import pytest

from graft import Graph, InputError, read_edges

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
        "a b w\n1 2 0.5\n2 3 2\n3 1 4\n",
        "# roads, 2026\n# FromNodeId\tToNodeId\n1 2 5e-1\n2 3 2\n3 1 4\n",
        "% asym weighted\n1 2 0.5\n2 3 2\n3 1 4\n",
        '"from","to","cost"\n"1","2","0.5"\n"2","3","2"\n"3","1","4"\n',
        "1,2,0.5,\n2,3,2,\n3,1,4,\n",
        ",source,target,weight\n0,1,2,0.5\n1,2,3,2\n2,3,1,4\n",
        "weight,target,source\n0.5,2,1\n2,3,2\n4,1,3\n",
        "src,dst,2020\n1,2,0.5\n2,3,2\n3,1,4\n",
        "1e+00 2 0.5\n2 3 2\n3 1e+00 4\n",
        "1.000e+00 2.000e+00 5.0e-01\n2.0 3.0 2.0\n3.0 1.0 4.0\n",
        "src\tdst\tw\r\n1\t2\t0.5\r\n2\t3\t2\r\n3\t1\t4\r\n".encode("utf-16"),
        "sep=;\nsrc;dst;w\n1;2;0.5\n2;3;2\n3;1;4\n",
        "src;dst;w\n1;2;0,5\n2;3;2\n3;1;4\n",
        "src dst w\n1 2 0,5\n2 3 2\n3 1 4\n",
        "1 2 0,5\n2 3 2\n3 1 4\n",
        "# weight,source,target\n0.5,1,2\n2,2,3\n4,3,1\n",
        "# Columns: w dst src\n# ----\n0.5 2 1\n2 3 2\n4 1 3\n",
        "#,src,dst,w\n7,1,2,0.5\n8,2,3,2\n9,3,1,4\n",
        "#4,5,6\n1,2,0.5\n2,3,2\n3,1,4\n",
        "Our road network\nsrc dst w\n1 2 0.5\n2 3 2\n3 1 4\n",
        "Roads of 2026,,\n,,\nsrc,dst,w\n1,2,0.5\n2,3,2\n3,1,4\n",
        "src,dst,w\n1,2,0.5,\n   \n2,3,2,\n,,,\n3,1,4,\n\x1a",
        'src, dst, w\n1, "2", 0.5\n "2", "3", 2\n3, 1, "4"\n',
        "1\t\t2\t0.5\n2\t\t3\t2\n3\t\t1\t4\n",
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
        ("src,dst\n#ai,#ml\n#ml,bo\n", [["#ai", "#ml"], ["#ml", "bo"]]),
        ("src,w,dst\nHub,1,Gate # 1\n", [["Hub", "Gate # 1", 1]]),
        ("a,b,w\na,b,1\n", [["a", "b", 1]]),
        ("1,2\n2,3\n3,hub\n", [["1", "2"], ["2", "3"], ["3", "hub"]]),
        ("0x10,16\n16,0x1f\n", [["0x10", "16"], ["16", "0x1f"]]),
        (f"{2**64 - 1},{2**64 - 2}\n", [[2**64 - 1, 2**64 - 2]]),
        ("Zoe\u0308,bo,1\nbo,Zo\xeb,2\n", [["Zo\xeb", "bo", 1], ["bo", "Zo\xeb", 2]]),
        ('src,dst,note\n1,2,"two\nlines"\n', [[1, 2, "two\nlines"]]),
        ("src;dst;w\n1;2;1.200\n2;3;0.25\n", [[1, 2, 1.2], [2, 3, 0.25]]),
        ("1,2,2024-01-31,TRUE\n", [[1, 2, "2024-01-31", "TRUE"]]),
        ("1,2\n2,1\n2-1,2\n2-2,1\n", [["1", "2"], ["2", "1"], ["2-1", "2"], ["2-2", "1"]]),
        ("1,7,1\n2,8,5\n3,8,5\n", [[1, 7, 1], [2, 8, 5], [3, 8, 5]]),
        ("1,2,road\n2,3,rail\n", [[1, 2, "road"], [2, 3, "rail"]]),
        ("9007199254740993 1 9007199254740993\n", [[2**53 + 1, 1, 2**53 + 1]]),
        ("start,end,src,dst\n1,2,3,4\n", [[3, 4, 1, 2]]),
        ("time,amount,to_id,from_id\n1,2,3,4\n", [[4, 3, 1, 2]]),
    ],
)
def test_ids_and_properties_keep_their_values(read, content, expected):
    assert rows(read(content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# c\n1,2,3\n\n2,3\n", "edges:4: `2,3` has 2 fields, but line 2 has 3"),
        ("Roads\n1,2\n", "edges:2: `1,2` has 2 fields, but line 1 has 1; a title must start"),
        ("1\n2\n", "edges:1: an edge needs a source and a target"),
        ("s,t,w\n1,2,3\n\n2,3,#REF!\n3,4,5\n", "edges:4: in column `w`, `#REF!` is not a number"),
        ('s,t,note,w\n1,2,"a\nb",3\n2,3,c,(4)\n', r"edges:4: in column `w`, `(4)` is not a number"),
        ("ann,bo,about 6\nbo,ann,1\nbo,cy,2\n", "edges:1: in column 3, `about 6` is not"),
        ('1,2,"1,200.5"\n2,3,"3,000"\n', "edges:1: in column 3, `1,200.5` is not a number"),
        ("src;dst;w\n1;2;950\n2;3;1.200\n", "edges:3: in column `w`, cannot tell whether `1.200`"),
        ("1\t2\t1,200\n2\t3\t950\n", "edges:1: in column 3, cannot tell whether `1,200`"),
        ("src;dst\n1.000;2\n", "edges:2: cannot tell whether `1.000` has decimals or thousands"),
        ("1;2;0,5\n2;3;1.500,5\n", "edges:2: in column 3, `1.500,5` is not a number"),
        ("a b 1,5\nb c 2,5\n", "edges:1: in `a b 1,5`, cannot tell whether the comma"),
        ("src,dst\n#DIV/0!,ann\n", "edges:2: `#DIV/0!` is a spreadsheet's error"),
        ("src,dst\n1,2\nabout 6,1\n3,1\n", "edges:3: `about 6` stands among ids that are"),
        ("src,dst\n\uff16,1\n6,2\n", "edges:2: `\uff16` stands among ids that are numbers"),
        ("src,dst\nid,id\n1,2\n2,3\n", "edges:2: `id`, `id` is no edge"),
        ("src,dst\n1.23457E+11,2\n", "edges:2: the id `1.23457E+11` has lost digits"),
        ("#ai,#ml,3\n#ml,bo,2\nbo,cy,1\n", "edges:2: cannot tell whether `#ml` starts a comment"),
        ("1,2\n2,1\n#3,1\n#4,1\n", "edges:3: `#3` stands among ids that are numbers"),
        ("1,2\n2,1\n3,1 # new\n4,1 # old\n", "edges:3: `1 # new` stands among ids"),
        ("ann bo\n% gap\nbo cy\n", "edges:2: comments stand only above the data"),
        ("ann bo\n# gap\nbo cy\n", "edges:2: comments stand only above the data"),
        ("1 2\n2 3 # short\n", "edges:2: `2 3 # short` has 4 fields, but line 1 has 2; comments"),
        ("txn,payer_iban,iban\n100,1,2\n", "edges:1: cannot tell which of the columns `txn`"),
        ("# id,a,b\n100,1,2\n", "cannot tell which of the columns `id`, `a`, `b`"),
        ("ann likes bo\nbo likes ann\n", "edges:1: cannot tell which of the columns"),
        ("ann,has,cat,1\nbo,has,dog,2\n", "edges:1: cannot tell which of the columns"),
        ("1 -> 2\n2 -> 3\n3 -> 1\n", "edges:1: cannot tell which of the columns"),
        ("100,1,2\n101,2,3\n102,3,1\n", "edges:1: cannot tell which of the columns"),
        ("0.5,1,2\n", "edges:1: cannot tell which of the columns"),
        ('1,2,"x\n2,3,y\n', "edges:1: a quote is not closed"),
        ("1,,5\n2,,6\n", "edges:1: a vertex id is missing"),
        ("1,2\n2,NA\n", "edges:2: a vertex id is missing"),
        ("1.0,2.0\nnan,1.0\n", "edges:2: a vertex id is missing"),
        ("1,2\n,3\n", "edges:2: a vertex id is missing"),
        ('1,2\n"2,3\n3,4\n', "edges:2: a quote is not closed"),
        ("ann bob\ncy dee\n", "edges:1: cannot tell whether `ann`, `bob` is a header"),
        ("src,dst\n1,2\nsrc,dst\n2,3\n", "edges:3: the header stands here again"),
        ("Roads,\na,b\n1,2\n2,3\n", "edges:1: a column has no name; if this line is a title"),
        ("1,2\n2,\0\n", "edges:2: a NUL byte"),
        ("src,dst\n", "edges:1: no rows follow the header"),
        ("1 2 {'weight': 3}\n", "edges:1: properties must be columns"),
        ("# nothing\n", "holds no rows"),
        ("%%MatrixMarket matrix\n3 3 1\n1 2 1\n", "Matrix Market"),
        ("a,b\nb,Zürich\n".encode("latin-1"), "edges:2: the text is not UTF-8"),
        ("1,2\n".encode("utf-16-le"), "edges:1: a NUL byte"),
        (b"PAR1\x15\x04", "cannot read"),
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


def test_an_empty_cell_is_a_missing_value(read):
    frame = read("ann,bo,NA\nbo,ann,3\nbo,cy,\n")
    assert frame["p0"].tolist() == [pd.NA, 3, pd.NA]


def test_ends_are_given_by_name_or_by_position(tmp_path):
    path = tmp_path / "edges"
    path.write_text("bank,holder,friend\nb,ann,bo\n")
    assert rows(Graph(path, source="friend", target="holder").edges) == [["bo", "ann", "b"]]
    path.write_text("7 1 2\n")
    edges = Graph(path, source="2", target=1).edges
    assert edges.to_dict("list") == {"source": [2], "target": [1], "p0": [7]}


def test_a_file_of_many_blocks_is_checked_to_its_end(read):
    lines = [f"{row},{row * 7 % 200_000},{row % 9}\n" for row in range(200_000)]
    frame = read("".join(lines))
    assert frame["target"].tolist() == [row * 7 % 200_000 for row in range(200_000)]
    assert read("".join([*lines, "007,7,0.5\n"])).iloc[-1].tolist() == ["007", "7", 0.5]
    with pytest.raises(InputError, match="edges:200002: in column 3, `0x1F` is not a number"):
        read("".join([*lines, "\n1,2,0x1F\n"]))
