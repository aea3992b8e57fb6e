"""Each fault gets its status and a message that names the cause, and the next request succeeds."""

import pytest
from harness import NO_CACHE, assert_problem, assert_rewritten, model, send
from probes import metric
from sockets import post_head, raw_request

RAW = {"Content-Type": "text/x-python"}
FORM = {"Content-Type": "multipart/form-data; boundary=b"}


@pytest.fixture(autouse=True)
def _server_is_unharmed(graftd):
    yield
    assert_rewritten(send(graftd, headers=NO_CACHE))
    assert metric(graftd, "worker_restarts_total", reason="crash") == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not a JSON object"),
        (b"[1]", "not a JSON object"),
        (b"import torch\n", "Content-Type: text/x-python"),
        (b'{"source": "x",\n}', "line 2"),
        (b'{"source": "x"} {}', "end of file expected"),
        (b'{"source": "\xff"}', "invalid UTF-8"),
        (b'{"source": "\\ud800"}', "invalid Unicode"),
        ('{"source": ""}'.encode("utf-16"), "UTF-16"),
        (b'{"source": "a", "source": "b"}', "duplicate"),
        pytest.param(b'{"options": ' + b"[" * 100_000, "depth", id="deep"),
        (b"{}", '"source" or "files"'),
        (b'{"source": 1}', '"source" must be a string'),
        (b'{"source": "", "filename": 1}', '"filename" must be a string'),
        (b'{"sorce": ""}', 'did you mean "source"'),
        (b'{"source": "", "rules": []}', 'inside "options"'),
        (b'{"source": "", "files": {"a.py": ""}}', "cannot be given with"),
        (b'{"files": {}}', "at least one"),
        (b'{"files": {"a.py": null}}', "a.py"),
    ],
)
def test_malformed_json(graftd, body, cause):
    assert_problem(graftd.request("POST", "/rewrite", body), 400, "malformed-request", cause)


def form(*dispositions, end="--b--\r\n"):
    parts = (
        f"--b\r\nContent-Disposition: form-data{each}\r\n\r\n{{}}\r\n" for each in dispositions
    )
    return "".join(parts) + end


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("text", "does not hold its boundary"),
        (form("; name=source", end=""), "closing boundary"),
        (form(""), "no name"),
        (form("; name=options"), 'no "source"'),
        (form("; name=source", "; name=options", "; name=options"), 'two "options"'),
        (form("; name=sourc"), 'did you mean "source"'),
        (form("; name=rules"), '"options" part'),
        (form("; name=source\r\nContent-Transfer-Encoding: base64"), "Transfer-Encoding"),
    ],
)
def test_malformed_multipart(graftd, body, cause):
    assert_problem(graftd.request("POST", "/rewrite", body, FORM), 400, "malformed-request", cause)


@pytest.mark.parametrize(
    ("query", "code", "cause"),
    [
        ("stlye=flat", "bad-option", "style"),
        ("style=falt", "bad-option", "flat"),
        ("strict=perhaps", "bad-option", "strict"),
        ("style=flat&style=opt", "bad-option", "twice"),
        ("rules=%5B%7B%22mach%22:1%7D%5D", "bad-option", "match"),
        ("rules=%5B", "malformed-request", '"rules" is not valid JSON'),
        ("class=%ff", "malformed-request", "UTF-8"),
        ("%ed%a0%80=1", "malformed-request", "UTF-8"),
        ("filename=%ed%a0%80", "bad-path", "UTF-8"),
        ("filename=a.py&filename=b.py", "malformed-request", "twice"),
        ("style%00x=flat", "malformed-request", "name in the query"),
        ("class=a%00b", "bad-option", "NUL"),
    ],
)
def test_bad_query(graftd, query, code, cause):
    assert_problem(graftd.request("POST", f"/rewrite?{query}", model(), RAW), 400, code, cause)


def test_what_is_given_in_the_wrong_place(graftd):
    assert_problem(graftd.post("/rewrite?filename=a.py", ""), 400, "malformed-request", "filename")
    assert_problem(graftd.post("/rewrite?fold", "", fold=False), 400, "bad-option", "twice")
    reply = graftd.request("POST", "/rewrite", b'{"source": "", "options": []}')
    assert_problem(reply, 400, "bad-option", "must be an object")
    reply = graftd.request("POST", "/rewrite", form(""), {"Content-Type": "multipart/form-data"})
    assert_problem(reply, 400, "malformed-request", "boundary in its Content-Type")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/etc/a.py", "absolute"),
        ("pkg/../../a.py", ".."),
        ("pkg\\a.py", "backslash"),
        ("a.py\n+++ b/other.py", "control character"),
        ("pkg/", "names no file"),
        ("", "names no file"),
        pytest.param("é" * 600, "longer", id="long"),
        ("./same.py", "two files"),
    ],
)
def test_bad_path(graftd, path, cause):
    assert_problem(graftd.post("/rewrite", {path: "", "same.py": ""}), 400, "bad-path", cause)


@pytest.mark.parametrize("route", ["/rewrite", "/udf/compile"])
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"x = 1\ndef f(:\n", "source.py:2:7"),
        (b"x = 1\ny = 2\0 + oops(\n", "NUL"),
        (b"x = 1  # \xe9\n", "UTF-8"),
        pytest.param(b"(" * 100_000 + b")" * 100_000, "nested", id="brackets"),
        pytest.param(b"x = " + b"-" * 100_000 + b"1", "nested", id="unary"),
        pytest.param(b"x = a" + b".b" * 100_000, "nested", id="attributes"),
    ],
)
def test_bad_source(graftd, route, source, cause):
    reply = graftd.request("POST", route, source, RAW)
    problem = assert_problem(reply, 422, "uncompilable", cause)
    assert problem["diagnostics"][0]["severity"] == "error"


def test_nul_in_a_json_source_is_located(graftd):
    assert_problem(graftd.post("/rewrite", "x = 1\n\0"), 422, "uncompilable", "source.py:2:1")


def test_a_syntax_error_never_quotes_a_file_of_the_server(graftd):
    reply = graftd.post("/rewrite", "def f(:\n", filename="meson.build")
    assert_problem(reply, 422, "uncompilable")
    assert b"project(" not in reply.body


@pytest.mark.parametrize(
    ("request_head", "cause"),
    [
        (post_head("Content-Length: 2", "Content-Length: 3"), "twice"),
        (post_head("Content-Length: 2", "Transfer-Encoding: chunked"), "Transfer-Encoding"),
        (post_head("Transfer-Encoding: gzip"), "chunked"),
        (post_head("Content-Length: 2", "Content-Encoding: br"), "uncompressed"),
        (post_head("Authorization: Bearer a", "Authorization: Bearer b"), "twice"),
        (b"GET / HTTP/1.1\r\n\r\n", "Host"),
    ],
)
def test_ambiguous_framing(graftd, request_head, cause):
    reply = raw_request(graftd, request_head + b"{}")
    if reply.body.startswith(b"<html>"):  # libmicrohttpd 1.0 refuses some of these itself
        assert reply.status in (400, 501)
    else:
        assert_problem(reply, 400, "malformed-request", cause)
    assert reply.headers["Connection"] == "close"


def test_bytes_in_a_path_stay_out_of_the_reply(graftd):
    reply = raw_request(graftd, b"GET /\xed\xa0\x80\xc0\xaf HTTP/1.1\r\nHost: test\r\n\r\n")
    assert_problem(reply, 404, "not-found")
