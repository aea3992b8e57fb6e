"""Tokens and the rate limit."""

import signal

import pytest
from harness import assert_problem, assert_rewritten, send

from support.daemons import wait_until


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text("\ufeffci  first-secret\r\n\r\n# comment\r\n  second-secret  # no name")
    return path


def test_only_a_listed_token_is_served(start, tokens):
    server = start("--tokens", tokens)
    assert_rewritten(send(server, headers=bearer("first-secret")))
    assert_rewritten(send(server, headers={"Authorization": "bearer  second-secret"}))
    wrong = ("", "ci", "first-secre", "first-secret2", "comment", "#")
    for headers in [{}, {"Authorization": "Basic first-secret"}, *map(bearer, wrong)]:
        reply = send(server, headers=headers)
        assert_problem(reply, 401, "unauthorized")
        assert reply.headers["WWW-Authenticate"].startswith("Bearer")
    assert_problem(send(server, padding=3_000_000), 401, "unauthorized")


def test_which_routes_need_a_token(start, tokens):
    server = start("--tokens", tokens)
    artifact = send(server, headers=bearer("first-secret")).json()["artifacts"][0]["url"]
    for path in (artifact, "/metrics", "/version"):
        assert server.get(path).status == 401
        assert server.get(path, bearer("first-secret")).status == 200
    for path in ("/", "/healthz", "/readyz", "/openapi.yaml"):
        assert server.get(path).status == 200


def test_sighup_reads_the_tokens_again(start, tokens):
    server = start("--tokens", tokens)
    tokens.write_text("third-secret\n")
    server.process.send_signal(signal.SIGHUP)
    wait_until(lambda: server.get("/version", bearer("third-secret")).status == 200)
    assert server.get("/version", bearer("first-secret")).status == 401
    tokens.write_text("")
    server.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "earlier tokens stay" in server.log)
    assert server.get("/version", bearer("third-secret")).status == 200
    assert server.get("/version").status == 401


def test_a_name_that_has_lost_its_token_is_warned_of(start, tokens):
    tokens.write_text(f"ci \nnotebooks {'x' * 16}\n")
    server = start("--tokens", tokens)
    wait_until(lambda: "1 of its tokens are under 16 characters" in server.log)


def exhaust(server, headers):
    def refusal():
        reply = server.get("/version", headers)
        return reply if reply.status == 429 else None

    return wait_until(refusal, "a 429")


def test_the_rate_limit_is_per_token(start, tokens):
    server = start("--tokens", tokens, "--rate-limit", "1", "--rate-burst", "3")
    assert [server.get("/version", bearer("first-secret")).status for _ in range(3)] == [200] * 3
    assert_problem(exhaust(server, bearer("first-secret")), 429, "rate-limit", "--rate-limit")
    exhaust(server, bearer("a guess"))
    assert server.get("/version", bearer("second-secret")).status == 200
    assert server.get("/healthz").status == 200
    wait_until(lambda: server.get("/version", bearer("first-secret")).status == 200)


def test_a_proxy_names_the_client_only_if_it_is_trusted(start):
    trusting = start("--rate-limit", "1", "--client-header", "X-Forwarded-For")
    exhaust(trusting, {"X-Forwarded-For": "192.0.2.1"})
    assert trusting.get("/version", {"X-Forwarded-For": "192.0.2.1, 192.0.2.2"}).status == 200

    wary = start("--rate-limit", "1")
    addresses = ({"X-Forwarded-For": f"192.0.2.{number}"} for number in range(50))
    assert any(wary.get("/version", headers).status == 429 for headers in addresses)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "null"},
        {"Host": "localhost:8484", "Origin": "http://localhost:8888"},
        {"Host": "site.example:8484", "Origin": "http://site.example:8484"},
        {"Host": "127.0.0.1.site.example"},
        {"Host": "localhost.site.example"},
    ],
)
def test_another_site_cannot_use_a_server_with_no_tokens(graftd, start, headers):
    assert_problem(send(graftd, headers=headers), 403, "foreign-site", "--allow-anonymous")
    assert send(start("--allow-anonymous"), headers=headers).status == 200


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1", "[::1]:8484", "graft.localhost"])
def test_this_machine_may_use_it_by_any_name(graftd, host):
    assert send(graftd, headers={"Host": host, "Origin": f"http://{host}"}).status == 200
