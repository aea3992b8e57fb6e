"""The log and the metrics."""

import json
import re
import subprocess
import urllib.request

from harness import RULES, model, send
from probes import await_metric, metric
from sockets import connect, post_head, raw_request, read_reply

from support.daemons import wait_until
from support.load import run_wrk
from support.server import GRAFTD, PATIENCE


def request_lines(server):
    server.stop()
    lines = [json.loads(line) for line in server.log.splitlines() if "listening on" not in line]
    return [line for line in lines if "id" in line]


def test_one_line_a_request_with_nothing_private(start, tmp_path):
    (tmp_path / "tokens").write_text("ci private-token\n")
    server = start("--tokens", tmp_path / "tokens")
    headers = {"Authorization": "Bearer private-token"}
    source = model() + "# private source\n"
    replies = [
        server.post("/rewrite", source, rules=RULES, filename="private.py", headers=headers),
        server.post("/rewrite", source, rules=RULES, filename="private.py", headers=headers),
        server.post("/rewrite?private=1", "private(", headers=headers),
        server.get("/private", {"Authorization": "Bearer private-guess"}),
    ]
    lines = {line["id"]: line for line in request_lines(server)}
    assert len(lines) == len(replies)
    ordered = [lines[reply.headers["X-Request-Id"]] for reply in replies]
    assert [(line["client"], line["status"], line.get("cache")) for line in ordered] == [
        ("ci", 200, "miss"),
        ("ci", 200, "hit"),
        ("ci", 400, None),
        ("127.0.0.1", 401, None),
    ]
    assert ordered[0]["key"] == replies[0].json()["key"]
    assert ordered[0]["bytes_out"] == len(replies[0].body)
    assert "private" not in server.log


def test_every_refusal_has_an_id_that_finds_its_code(start):
    server = start("--client-timeout", "1", "--max-body-size", "100")
    replies = [
        server.post("/rewrite", "("),
        server.post("/udf/compile", {"a.py": "", "b.py": ""}),
        raw_request(server, post_head("Content-Length: 1")),
        raw_request(server, post_head("Transfer-Encoding: chunked") + b"ff\r\n" + bytes(255)),
    ]
    full = start("--max-connections", "1")
    with connect(full), connect(full) as refused:
        replies.append(read_reply(refused))
    codes = {
        line["id"]: line.get("problem") for line in request_lines(server) + request_lines(full)
    }
    expected = ["uncompilable", "bad-option", "too-slow", "too-large", "overloaded"]
    assert [reply.json()["code"] for reply in replies] == expected
    assert [codes[reply.headers["X-Request-Id"]] for reply in replies] == expected


def test_a_client_that_leaves_is_a_499(start):
    server = start()
    with connect(server, post_head("Content-Length: 9") + b"12345"):
        await_metric(server, "upload_bytes", 9)
    await_metric(server, "requests_total", 1, status="499")


def test_a_clients_words_cannot_forge_a_line(start):
    server = start("--client-header", "X-Real-IP")
    assert server.get("/", {"X-Request-Id": "job-17"}).headers["X-Request-Id"] == "job-17"
    forgery = '","status":500,"x":"'
    server.get("/", {"X-Request-Id": forgery, "X-Real-IP": forgery})
    raw_request(server, b'G"T / HTTP/1.1\r\nHost: test\r\n\r\n')
    lines = request_lines(server)
    assert sorted(line["status"] for line in lines) == [200, 200, 405]
    assert not any("x" in line for line in lines)


def test_log_level_warning_leaves_requests_out(start):
    server = start("--log-level", "warning")
    send(server)
    assert request_lines(server) == []


def drops_lines_under_load(port):
    run_wrk(port, [b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n"], seconds=1, connections=8)
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as metrics:
        return re.search(rb"\ngraft_log_dropped_lines_total [1-9]", metrics.read())


def test_a_log_that_nobody_reads_stops_nothing():
    command = [GRAFTD, "--listen", "127.0.0.1:0", "--db", ":memory:", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = re.search(r":(\d+)$", process.stderr.readline())[1]
            wait_until(lambda: drops_lines_under_load(port), "the log to fill up")
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()


def test_metrics_count_what_happened(start):
    server = start()
    for number in (0, 0, 0, 1):
        send(server, number)
    server.get("/missing")
    await_metric(server, "requests_total", 4, route="/rewrite", status="200")
    await_metric(server, "requests_total", 1, route="other", status="404")
    await_metric(server, "cache_entries", 2, tier="sqlite")
    assert metric(server, "cache_hits_total", tier="memory") == 2
    assert metric(server, "jobs_total") == metric(server, "queue_wait_seconds_count") == 2
    assert metric(server, "request_duration_seconds_bucket", cache="miss", le="+Inf") == 2
    assert metric(server, "request_duration_seconds_sum", cache="miss") > 0
