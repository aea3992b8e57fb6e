"""The routes, their artifacts and the forms that Accept chooses."""

import hashlib
import http.client
import io
import re
import zipfile

import pytest
from harness import RULES, UDF, assert_problem, assert_rewritten, model, send

from support import ROOT


def test_status_routes(graftd):
    assert graftd.get("/healthz").json() == graftd.get("/readyz").json() == {"status": "ok"}
    assert b"POST /rewrite" in graftd.get("/").body
    assert graftd.get("/openapi.yaml").body == (ROOT / "openapi.yaml").read_bytes()
    version = graftd.get("/version").json()
    assert re.fullmatch(r"3\.\d+\.\d+\S*", version["parser"])
    assert version["formats"] == {"reply": 1, "entry": 1, "database": 1}


def test_a_target_may_be_a_whole_url(graftd):
    assert graftd.get(graftd.url + "/healthz?x=/").json() == {"status": "ok"}
    assert graftd.get(graftd.url).body == graftd.get("/").body


def test_unknown_route_names_the_nearest(graftd):
    assert_problem(graftd.request("POST", "/rewrit", b"{}"), 404, "not-found", "/rewrite?")


@pytest.mark.parametrize(
    ("method", "path", "allow"),
    [("GET", "/rewrite", "POST"), ("PUT", "/udf/compile", "POST"), ("POST", "/", "GET, HEAD")],
)
def test_wrong_method(graftd, method, path, allow):
    reply = graftd.request(method, path)
    assert_problem(reply, 405, "method-not-allowed")
    assert reply.headers["Allow"] == allow


def test_connection_stays_open_through_refusals(graftd):
    connection = http.client.HTTPConnection(graftd.host, graftd.port)
    for method, path, status in [("GET", "/", 200), ("POST", "/no", 404), ("POST", "/", 405)]:
        connection.request(method, path, b"{}")
        response = connection.getresponse()
        response.read()
        assert (response.status, response.will_close) == (status, False)
    connection.close()


def test_every_artifact_is_as_described(graftd):
    rewritten = graftd.rewrite({"pkg/a b%é?.py": model()}, rules=RULES)
    artifacts = rewritten["artifacts"] + graftd.compile_udf(UDF)["artifacts"]
    assert len(artifacts) == 4
    for artifact in artifacts:
        reply = graftd.get(artifact["url"])
        assert reply.headers.get_content_type() == artifact["media_type"]
        assert len(reply.body) == artifact["size"]
        assert hashlib.sha256(reply.body).hexdigest() == artifact["sha256"]
        assert reply.headers["ETag"] == f'"{artifact["sha256"]}"'
        assert "immutable" in reply.headers["Cache-Control"]


def test_head_and_conditional_requests(graftd):
    artifact = send(graftd).json()["artifacts"][0]
    head = graftd.request("HEAD", artifact["url"])
    assert (head.status, int(head.headers["Content-Length"])) == (200, artifact["size"])
    tag = head.headers["ETag"]
    for held, status in [(tag, 304), (f'"other", W/{tag}', 304), ("*", 304), ('"other"', 200)]:
        reply = graftd.get(artifact["url"], {"If-None-Match": held})
        assert (reply.status, bool(reply.body)) == (status, status == 200)


def test_missing_artifacts(graftd):
    url = send(graftd).json()["artifacts"][0]["url"]
    folder = url.rpartition("/")[0]
    for path in (url + "x", folder, folder + "/", f"/artifacts/{'0' * 64}/a.py"):
        assert_problem(graftd.get(path), 404, "not-found")
    assert graftd.get(url + "%00x").status in (400, 404)


def test_accept_chooses_an_artifact(graftd):
    def accepting(media_type):
        reply = send(graftd, headers={"Accept": media_type})
        assert reply.headers["Content-Type"] == f"{media_type}; charset=utf-8"
        return reply.body.decode()

    whole = send(graftd).json()
    assert accepting("text/x-python") == whole["code"]
    assert accepting("text/x-diff") == whole["diff"]
    assert accepting("text/vnd.graphviz").startswith("digraph")


def test_accept_chooses_a_udf_artifact(graftd):
    whole = graftd.compile_udf(UDF)
    cython = graftd.post("/udf/compile", UDF, headers={"Accept": "text/x-cython"})
    assert cython.body.decode() == whole["code"]
    bundle = graftd.post("/udf/compile", UDF, headers={"Accept": "application/zip"})
    assert bundle.body == graftd.artifact(whole, ".gar")
    assert zipfile.ZipFile(io.BytesIO(bundle.body)).testzip() is None


def test_unchanged_source_has_an_empty_diff(graftd):
    reply = graftd.post("/rewrite", model(), headers={"Accept": "text/x-diff"})
    assert (reply.status, reply.body) == (200, b"")


def test_a_browser_gets_json(graftd):
    assert_rewritten(send(graftd, headers={"Accept": "text/html,application/xml;q=0.9,*/*;q=0.8"}))


def test_unacceptable(graftd):
    reply = send(graftd, headers={"Accept": "application/zip"})
    assert_problem(reply, 406, "not-acceptable", "text/x-diff")
    files = {"a.py": model(1), "b.py": model(2)}
    reply = graftd.post("/rewrite", files, rules=RULES, headers={"Accept": "text/x-python"})
    assert_problem(reply, 406, "not-acceptable", "one file")


def test_an_error_is_a_problem_whatever_is_accepted(graftd):
    reply = graftd.post("/rewrite", "def f(:\n", headers={"Accept": "text/x-diff"})
    assert_problem(reply, 422, "uncompilable")


def test_each_listed_pack_is_a_file_whose_rules_can_be_sent(graftd):
    listed = graftd.get("/packs").json()["packs"]
    files = sorted((ROOT / "compiler/rewrite/rules/packs").glob("*.json"))
    assert [pack["name"] for pack in listed] == [file.stem for file in files]
    for file in files:
        reply = graftd.get(f"/packs/{file.stem}")
        assert reply.body == file.read_bytes()
        for rules in (reply.json()["rules"], [{"use": file.stem}]):
            reply = graftd.post("/rewrite", "import torch\n", rules=rules)
            assert len(reply.json()["rules"]) == len(rules)


def test_unknown_pack_names_the_nearest(graftd):
    assert_problem(graftd.get("/packs/rmsnrom"), 404, "not-found", '"rmsnorm"')
    reply = graftd.post("/rewrite", "import torch\n", rules=[{"use": "rmsnrom"}])
    assert reply.status == 400
    assert re.search(r'rules\[0\].*"rmsnorm"', reply.json()["detail"])
