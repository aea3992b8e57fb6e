"""Replicas that share Redis, behind the nginx configuration that we ship."""

import collections
import hashlib
import http.client
import itertools
import random
import re
import signal
import ssl
import subprocess
import threading

import pytest
from harness import HIT, MISS, RULES, assert_problem, assert_rewritten, cache_status, model, send
from probes import await_metric, metric, signal_workers

from support import ROOT
from support.daemons import Nginx, Redis, wait_until
from support.server import PATIENCE, exchange, job_body


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


class Proxy(Nginx):
    def serve(self, replicas):
        certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a"
        certify += " -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"
        subprocess.run(certify.split(), cwd=self.folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=self.folder / "tls.crt")
        site = (ROOT / "deploy" / "nginx.conf").read_text().replace("/etc/graft", str(self.folder))
        line = re.search("such as: (server .*;)", site)[1]
        servers = "".join(line.replace("8484", str(replica.port)) for replica in replicas)
        (self.folder / "replicas.conf").write_text(servers)
        self.start(site.replace("listen 443", f"listen 127.0.0.1:{self.port}"))

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=PATIENCE, context=self.trust
        )
        return exchange(connection, method, path, body, headers)

    def send(self, number=0, padding=0):
        return self.request("POST", "/rewrite", job_body(model(number, padding), {"rules": RULES}))


@pytest.fixture
def proxy():
    with Proxy() as server:
        yield server


def test_any_replica_serves_any_result_or_artifact(start, redis):
    one, other = (start("--shared-cache", redis.url) for _ in range(2))
    computed, shared = send(one, 1), send(other, 1)
    assert (shared.headers["Cache-Status"], shared.body) == (HIT, computed.body)
    reply = one.rewrite(model(2))
    assert other.artifact(reply, ".py").decode() == model(2)
    assert metric(other, "jobs_total") == 0
    assert other.get(f"/artifacts/{'0' * 64}/a.py").status == 404
    redis.kill()
    assert cache_status(other, 1) == HIT


def test_replicas_go_on_without_redis_and_find_it_again(start, redis):
    redis.kill()
    server = start("--shared-cache", redis.url)
    assert [cache_status(server), cache_status(server)] == [MISS, HIT]
    assert server.get("/readyz").status == 200
    redis.start()
    numbers = itertools.count(1)
    wait_until(lambda: send(server, next(numbers)) and redis.command("dbsize") != "0")
    assert server.log.count("going on without it") == 1


def test_a_redis_that_hangs_is_given_up(start, redis):
    server = start("--shared-cache", redis.url)
    redis.process.send_signal(signal.SIGSTOP)
    assert cache_status(server) == MISS
    await_metric(server, "cache_writable", 0, tier="shared")


def test_a_full_redis_is_still_read(start, redis):
    server, other = (start("--shared-cache", redis.url) for _ in range(2))
    send(other, 1)
    redis.command("config", "set", "maxmemory", "1")
    assert [cache_status(server, number) for number in (2, 3, 1)] == [MISS, MISS, HIT]
    assert metric(server, "cache_writable", tier="shared") == 0
    redis.command("config", "set", "maxmemory", "0")
    send(server, 4)
    assert (metric(server, "cache_writable", tier="shared"), redis.command("dbsize")) == (1, "2")
    server.stop()
    assert server.log.count("new results are not shared") == 1


def test_each_outage_of_redis_is_logged(start, redis):
    server = start("--shared-cache", redis.url)

    def writable_after_a_read():
        assert server.get(f"/artifacts/{'0' * 64}/a.py").status == 404
        return metric(server, "cache_writable", tier="shared")

    for _ in range(2):
        redis.kill()
        assert not writable_after_a_read()
        redis.start()
        wait_until(writable_after_a_read, "Redis to be found again")
    server.stop()
    assert server.log.count("going on without it") == 2


def test_a_connection_that_redis_has_closed_is_no_fault(start, redis):
    server = start("--shared-cache", redis.url)
    assert redis.command("client", "kill", "type", "normal") == "1"
    assert cache_status(server) == MISS
    assert (metric(server, "cache_errors_total"), redis.command("dbsize")) == (0, "1")


def test_wrong_bytes_in_redis_are_a_miss(start, redis):
    first = start("--shared-cache", redis.url)
    names = [f"graft:1:{send(first, number).json()['key']}" for number in range(3)]
    redis.command("copy", names[0], names[1], "replace")
    redis.command("setrange", names[2], "300", "X")
    second = start("--shared-cache", redis.url)
    assert [cache_status(second, number) for number in range(3)] == [HIT, MISS, MISS]


def test_password_and_database(start):
    with Redis("--requirepass", "s3cret/@") as redis:
        address = f"127.0.0.1:{redis.port}"
        send(start("--shared-cache", f"redis://:s3cret%2F%40@{address}/3"))
        as_user = start("--shared-cache", f"redis://default:s3cret%2F%40@{address}/3")
        elsewhere = start("--shared-cache", f"redis://:s3cret%2F%40@{address}")
        refused = start("--shared-cache", f"redis://:s3cret@{address}/3")
        assert [cache_status(each) for each in (as_user, elsewhere, refused)] == [HIT, MISS, MISS]
        wait_until(lambda: "WRONGPASS" in refused.log)
        assert "s3cret" not in refused.log


def test_nginx_finds_an_artifact_on_replicas_that_share_nothing(start, proxy):
    replicas = [start(), start()]
    proxy.serve(replicas)
    url = proxy.send().json()["artifacts"][0]["url"]
    assert [proxy.request("GET", url).status for _ in range(4)] == [200] * 4
    assert proxy.request("GET", url + "x").status == 404
    too_large = proxy.request("POST", "/rewrite", headers={"Content-Length": str(257 << 20)})
    assert_problem(too_large, 413, "too-large")
    for replica in replicas:
        replica.stop()
    assert_problem(proxy.send(), 503, "not-ready")


def test_replicas_restart_in_turn_with_no_request_lost(start, proxy):
    replicas = [start(), start()]
    proxy.serve(replicas)
    for replica in replicas:
        replica.stop()
        assert [proxy.send().status for _ in range(4)] == [200] * 4
        start("--listen", f"127.0.0.1:{replica.port}")


class MixedLoad:
    """Hits, misses, large bodies and artifacts. Any wrong answer raises."""

    def __init__(self, proxy):
        self.proxy = proxy
        self.stopped = threading.Event()
        self.fresh = itertools.count(100)
        self.statuses = []
        self.bodies = {}

    def run(self, seed):
        chance = random.Random(seed)
        while not self.stopped.is_set():
            number = chance.choice([chance.randrange(5), next(self.fresh)])
            self.statuses.append(self._exchange(number, 300_000 if number % 10 == 0 else 0))

    def _exchange(self, number, padding):
        reply = self.proxy.send(number, padding)
        if reply.status == 503:
            assert_problem(reply, 503, reply.json()["code"])
            return 503
        assert_rewritten(reply, number, padding)
        assert self.bodies.setdefault(number, hash(reply.body)) == hash(reply.body)
        artifact = reply.json()["artifacts"][0]
        fetched = self.proxy.request("GET", artifact["url"])
        if fetched.status == 200:
            assert hashlib.sha256(fetched.body).hexdigest() == artifact["sha256"]
        elif fetched.status == 503:
            assert_problem(fetched, 503, "not-ready")
        else:
            # It died with its replica: the documented cure is to send the request again.
            assert_problem(fetched, 404, "not-found", "again")
        return fetched.status


@pytest.mark.parametrize("step", [20, pytest.param(400, marks=pytest.mark.full)])
def test_mixed_load_outlives_workers_redis_and_a_replica(start, redis, proxy, background, step):
    replicas = [start("--workers", "2", "--shared-cache", redis.url) for _ in range(2)]
    proxy.serve(replicas)
    load = MixedLoad(proxy)
    clients = [background(load.run, seed) for seed in range(6)]

    def progress():
        goal = load.statuses.count(200) + step
        wait_until(lambda: load.statuses.count(200) >= goal or any(c.done() for c in clients))

    try:
        for fault in [
            lambda: signal_workers(replicas[0], signal.SIGKILL),
            lambda: signal_workers(replicas[1], signal.SIGKILL),
            redis.kill,
            redis.start,
            replicas[0].process.kill,
            redis.kill,
            lambda: signal_workers(replicas[1], signal.SIGKILL),
        ]:
            progress()
            fault()
        progress()
    finally:
        load.stopped.set()
    for client in clients:
        client.result()
    counts = collections.Counter(load.statuses)
    # A kill can cost only the requests that were in flight.
    assert counts[503] <= 3 * len(clients)
    assert counts[404] <= len(clients)
