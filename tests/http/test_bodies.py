"""Every way to send the same request gives the same reply."""

import json
import subprocess
from urllib.parse import urlencode

import pytest
from harness import HIT, RULES, assert_problem, assert_rewritten, model

from support.server import job_body

RAW = {"Content-Type": "text/x-python"}


def curl(server, *arguments, folder):
    command = ["curl", "-sS", "--fail-with-body", server.url + "/rewrite", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def test_body_types_agree(graftd, tmp_path):
    (tmp_path / "net.py").write_text(model())
    (tmp_path / "options.json").write_text(json.dumps({"rules": RULES}))
    (tmp_path / "body.json").write_bytes(job_body(model(), {"rules": RULES}, "net.py"))
    expected = graftd.post("/rewrite", model(), filename="net.py", rules=RULES)
    assert_rewritten(expected)

    query = urlencode({"rules": json.dumps(RULES), "filename": "net.py"})
    for media_type in ("text/x-python", "Text/Plain; charset=utf-8"):
        reply = graftd.request("POST", f"/rewrite?{query}", model(), {"Content-Type": media_type})
        assert (reply.body, reply.headers["Cache-Status"]) == (expected.body, HIT)
    for arguments in (
        ["--data-binary", "@body.json"],
        ["--data-binary", "@body.json", "-H", "Transfer-Encoding: chunked"],
        ["--data-binary", "@body.json", "-H", "Expect: 100-continue"],
        ["--data-binary", "@body.json", "--http1.0"],
        ["-F", "source=@net.py", "-F", "options=@options.json"],
        ["-F", "options=<options.json", "-F", "source=@net.py"],
    ):
        assert curl(graftd, *arguments, folder=tmp_path) == expected.body


def test_several_parts_are_files(graftd, tmp_path):
    files = {"pkg/b.py": model(2), "pkg/__init__.py": "", "pkg/a.py": model(1)}
    arguments = ["-F", "options=" + json.dumps({"rules": RULES})]
    (tmp_path / "pkg").mkdir()
    for path, text in files.items():
        (tmp_path / path).write_text(text)
        arguments += ["-F", f"source=@{path};filename=./{path}"]
    reply = json.loads(curl(graftd, *arguments, folder=tmp_path))
    assert reply == graftd.rewrite(files, rules=RULES)
    assert set(reply["files"]) == {"pkg/a.py", "pkg/b.py"}


@pytest.mark.parametrize("escapes", [[], ["--form-escape"]])
def test_a_name_may_hold_a_double_quote(graftd, tmp_path, escapes):
    (tmp_path / 'a"%20.py').write_text(model())
    reply = json.loads(curl(graftd, *escapes, "-F", 'files=@a"%20.py', folder=tmp_path))
    assert reply == graftd.rewrite({'a"%20.py': model()})


def test_a_list_may_come_in_several_header_lines(graftd, tmp_path):
    (tmp_path / "a.py").write_text(model())
    lines = ["-HAccept: image/png", "-HAccept: text/x-python", "-HAccept: */*;q=0.1"]
    assert curl(graftd, *lines, "-F", "source=@a.py", folder=tmp_path).decode() == model()


def test_a_part_named_files_is_answered_as_files(graftd, tmp_path):
    (tmp_path / "a.py").write_text(model())
    reply = json.loads(curl(graftd, "-F", "files=@a.py", folder=tmp_path))
    assert reply == graftd.rewrite({"a.py": model()})


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["-F", "source=pkg/net.py"], "write @"),
        (["-H", "Content-Type: text/x-python", "--data-binary", "net.py"], "write @"),
        (["-H", "Content-Type: text/x-python", "-d", "@net.py"], "--data-binary"),
        (["-H", "Content-Type: text/plain", "-d", '{ "source": "x"}'], "application/json"),
    ],
)
def test_a_slip_that_leaves_valid_python_warns(graftd, tmp_path, arguments, cure):
    (tmp_path / "net.py").write_text("# Copyright\n" + model())
    (warning,) = json.loads(curl(graftd, *arguments, folder=tmp_path))["diagnostics"]
    assert (warning["severity"], warning["code"]) == ("warning", "missent-source")
    assert cure in warning["hint"]


def test_a_syntax_error_from_lost_line_breaks_is_explained(graftd):
    problem = graftd.rewrite(model().replace("\n", ""), status=422)
    assert [each["code"] for each in problem["diagnostics"]] == ["missent-source", "syntax-error"]


@pytest.mark.parametrize(
    "source", ["x = a.py", "import os", "# import os\n", "# empty", '{"a": 1}', {"a.py": "b.py"}]
)
def test_what_only_resembles_a_slip_does_not_warn(graftd, source):
    assert graftd.rewrite(source)["diagnostics"] == []


def test_a_notebook_does_not_pass_for_a_clean_source(graftd):
    notebook = json.dumps({"cells": [{"source": model()}], "nbformat": 4}, indent=1)
    for source in (notebook, {"net.ipynb": "{}"}):
        reply = graftd.post("/rewrite", source, rules=RULES)
        assert_problem(reply, 400, "malformed-request", "is a notebook")
    assert graftd.post("/rewrite", f"NOTEBOOK = {notebook}").status == 200


def test_key_ignores_order_space_bom_and_defaults(graftd):
    files = {"a.py": model(1), "b.py": model(2)}
    spelled_out = {"style": "patch", "strict": False, "emit": ["diff", "code"], "rules": RULES}
    body = json.dumps({"options": spelled_out, "files": dict(reversed(files.items()))}, indent=2)
    reply = graftd.request("POST", "/rewrite", b"\xef\xbb\xbf" + body.encode() + b"\r\n")
    assert reply.json() == graftd.rewrite(files, rules=RULES)


def test_key_follows_all_that_matters(graftd):
    replies = [
        graftd.rewrite(model()),
        graftd.rewrite(model() + "\n"),
        graftd.rewrite(model(), filename="other.py"),
        graftd.rewrite({"source.py": model()}),
        graftd.rewrite(model(), rules=RULES),
        graftd.rewrite(model(), strict=True),
    ]
    assert len({reply["key"] for reply in replies}) == len(replies)


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("emit=code", {"emit": ["code"]}),
        ("emit=code,graph", {"emit": ["code", "graph"]}),
        ("emit=code&emit=graph", {"emit": ["code", "graph"]}),
        ("emit=%5B%22graph%22%5D", {"emit": ["graph"]}),
        ("class=%5BA-Z%5D*", {"class": "[A-Z]*"}),
        ("strict", {"strict": True}),
        ("strict=True&fold=false&", {"strict": True}),
        ("framework=torch", {"framework": "torch"}),
    ],
)
def test_query_options(graftd, query, options):
    reply = graftd.request("POST", f"/rewrite?{query}", model(), RAW)
    assert reply.json() == graftd.rewrite(model(), **options)


def test_query_options_join_those_of_a_json_body(graftd):
    reply = graftd.post("/rewrite?emit=diff", model(), rules=RULES)
    assert reply.json() == graftd.rewrite(model(), rules=RULES, emit=["diff"])


def test_text_is_kept_as_it_was_saved(graftd):
    saved = "\ufeff" + model().replace("    ", "\t").replace("\n", "\r\n") + "# é"
    path = "/rewrite?" + urlencode({"rules": json.dumps(RULES)})
    reply = graftd.request("POST", path, saved.encode(), {**RAW, "Accept": "text/x-python"})
    assert reply.body == saved.replace("ReLU", "GELU").encode()


def test_an_empty_source_is_a_module(graftd):
    assert graftd.request("POST", "/rewrite", b"", RAW).json()["code"] == ""
