"""Hits, restarts and eviction."""

import gzip
import hashlib
import json
from pathlib import Path

import pytest
from harness import HIT, MISS, NO_CACHE, UDF, cache_status, model, send
from probes import await_metric, metric

from support.daemons import wait_until

PADDING = 20_000
FIXTURES = Path(__file__).with_name("fixtures")


def test_a_repeat_is_a_hit_with_the_same_bytes_also_after_a_restart(start, tmp_path):
    def send_each(server):
        replies = [
            send(server),
            server.post("/udf/compile", UDF),
            server.post("/rewrite", "def f(:"),
            send(server, 1, headers={"Accept": "text/x-diff"}),
        ]
        return {each.headers["Cache-Status"] for each in replies}, [each.body for each in replies]

    server = start("--db", tmp_path / "cache.db")
    statuses, bodies = send_each(server)
    assert statuses == {MISS}
    assert send_each(server) == ({HIT}, bodies)
    url = send(server).json()["artifacts"][0]["url"]
    artifact = server.get(url).body
    assert server.stop() == 0

    server = start("--db", tmp_path / "cache.db")
    assert server.get(url).body == artifact
    assert send_each(server) == ({HIT}, bodies)
    assert metric(server, "jobs_total") == 0
    assert (tmp_path / "cache.db").stat().st_mode & 0o077 == 0


def test_an_earlier_releases_file_opens_and_serves_its_artifacts(start, tmp_path):
    """The server of commit 99f506d wrote it, for one rewrite and one graph program."""
    path = tmp_path / "cache.db"
    path.write_bytes(gzip.decompress((FIXTURES / "cache_format_1.sqlite.gz").read_bytes()))
    digests = json.loads((FIXTURES / "cache_format_1.json").read_text())
    for status in (MISS, HIT):
        server = start("--db", path)
        assert cache_status(server, 0) == status
        served = {url: hashlib.sha256(server.get(url).body).hexdigest() for url in digests}
        assert served == digests
        server.stop()


def test_no_cache_computes_from_scratch(start):
    server = start()
    first = send(server)
    again = send(server, headers=NO_CACHE)
    assert (again.headers["Cache-Status"], again.body) == (MISS, first.body)
    assert metric(server, "jobs_total") == 2


def test_routes_do_not_share_results(graftd):
    assert graftd.post("/udf/compile", UDF).json()["key"] != graftd.rewrite(UDF)["key"]


@pytest.mark.parametrize("memory", ["0", "64M"])
def test_the_least_recently_used_goes_first(start, tmp_path, memory):
    probe = start()
    send(probe, 0, PADDING)
    size = int(metric(probe, "cache_bytes", tier="memory"))
    flags = ("--db", tmp_path / "cache.db", "--cache-size", size * 7 // 2)
    server = start(*flags, "--memory-cache-size", memory)
    urls = [send(server, n, PADDING).json()["artifacts"][0]["url"] for n in range(3)]
    assert cache_status(server, 0, PADDING) == HIT
    assert cache_status(server, 3, PADDING) == MISS
    await_metric(server, "cache_evictions_total", 1, tier="sqlite")
    wait_until(lambda: server.get(urls[1]).status == 404, "the artifact to go")
    server.stop()
    server = start(*flags)
    assert [cache_status(server, n, PADDING) for n in (0, 2, 3, 1)] == [HIT, HIT, HIT, MISS]


def test_a_lowered_limit_shrinks_the_file(start, tmp_path):
    path = tmp_path / "cache.db"
    server = start("--db", path)
    for number in range(20):
        send(server, number, PADDING)
    server.stop()
    assert path.stat().st_size > 800_000
    start("--db", path, "--cache-size", "100K").stop()
    assert path.stat().st_size < 150_000


@pytest.mark.parametrize(
    "flags", [("--memory-cache-size", "0"), ("--cache-size", "1K"), ("--db", ":memory:")]
)
def test_an_artifact_is_there_as_soon_as_its_reply(start, flags):
    server = start(*flags)
    for number in range(5):
        reply = server.rewrite(model(number))
        assert server.artifact(reply, ".py").decode() == model(number)
