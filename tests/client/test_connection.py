import gzip
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

import graft
from graft.form import Form
from support.server import Server

SOURCE = "x = 1\n"
JOB = {"source": SOURCE, "options": {"framework": "python"}}


@pytest.fixture
def stand_in():
    """Starts a server that gives the scripted answers in turn, and notes when it is asked."""
    servers = []

    def start(*answers):
        script, times = list(answers), []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                times.append(time.monotonic())
                status, headers, body = script.pop(0) if len(script) > 1 else script[0]
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(body)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

        servers.append(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return graft.Client(f"127.0.0.1:{servers[-1].server_port}"), times

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("status", [429, 503])
def test_it_waits_as_long_as_retry_after_says(stand_in, status):
    client, times = stand_in((status, {"Retry-After": 1}, b""), (200, {}, b'{"key": "k"}'))
    assert client.post("/rewrite", JOB) == {"key": "k"}
    assert times[1] - times[0] >= 1


def test_it_gives_up_on_a_server_that_stays_busy(stand_in, monkeypatch):
    client, times = stand_in((503, {"Retry-After": 1}, b'{"detail": "the queue is full"}'))
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with pytest.raises(graft.ServerError, match="after 5 retries: the queue is full"):
        client.post("/rewrite", JOB)
    assert len(times) == 6


@pytest.mark.parametrize("wait", ["0.25", "-1", "nan", "soon"])
def test_an_odd_retry_after_is_no_fault(stand_in, wait):
    client, _ = stand_in((503, {"Retry-After": wait}, b""), (200, {}, b'{"key": "k"}'))
    assert client.post_files("/rewrite", {"a.py": b""}, {}) == {"key": "k"}


def test_a_proxy_that_gives_up_is_named(stand_in):
    client, times = stand_in((504, {}, b"<html>"))
    with pytest.raises(graft.ServerError, match="a proxy .* gave up waiting"):
        client.post("/rewrite", JOB)
    assert len(times) == 1


def test_the_wait_for_a_reply_follows_the_servers_limits(monkeypatch):
    waits, send = [], requests.Session.send

    def noting(session, request, **settings):
        waits.append(settings["timeout"][1])
        return send(session, request, **settings)

    monkeypatch.setattr(requests.Session, "send", noting)
    with Server("--workers", "1", "--job-timeout", "1h", "--queue-timeout", "10m") as server:
        graft.Client(server.url).post("/rewrite", JOB)
        assert waits[-1] == 3600 + 600 + 60
        graft.Client(server.url, timeout=77).post("/rewrite", JOB)
        assert waits[-1] == 77


def test_a_server_that_stays_silent_is_told_from_none():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = graft.Client(f"127.0.0.1:{silent.getsockname()[1]}", timeout=0.05)
        with pytest.raises(graft.ServerError, match="did not answer within 0.05 s"):
            client.post("/rewrite", JOB)


def test_files_for_another_machine_go_in_gzip(graftd):
    files = {"a.py": SOURCE.encode() * 20_000}
    form = Form(files, b"{}", compress=True)
    assert files["a.py"] in gzip.decompress(b"".join(form))
    reply = requests.post(f"{graftd.url}/rewrite", form, headers=form.headers, proxies={"http": ""})
    assert reply.json() == graft.Client(graftd.url).post_files("/rewrite", files, {})


def test_it_does_not_wait_for_an_hour(stand_in):
    client, _ = stand_in((429, {"Retry-After": 3600}, b""))
    with pytest.raises(graft.ServerError, match="a wait of 3600 s"):
        client.post("/rewrite", JOB)


@pytest.mark.parametrize("status", [200, 404])
def test_another_kind_of_server_is_recognised(stand_in, status):
    client, _ = stand_in((status, {}, b"<html>"))
    with pytest.raises(graft.ServerError, match="not a Graft server"):
        client.post("/rewrite", JOB)


def test_no_server_is_said_plainly_and_without_the_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(graft.ServerError) as caught:
            graft.Client(f"http://me:secret@{address}").post("/rewrite", JOB)
    assert str(caught.value).startswith(
        f"no Graft server answers at http://{address}: Connection refused"
    )


def test_a_proxy_is_not_used_for_loopback(graftd, stand_in, monkeypatch):
    proxy, times = stand_in((500, {}, b""))
    monkeypatch.setenv("http_proxy", proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert graft.Client(graftd.url).post("/rewrite", JOB)["code"] == SOURCE
    assert not times


def test_the_token_comes_from_the_environment(tmp_path, monkeypatch):
    token = "0123456789abcdef0123456789abcdef"
    (tmp_path / "tokens").write_text(f"{token}\n")
    with Server("--workers", "1", "--tokens", tmp_path / "tokens") as server:
        monkeypatch.setenv("GRAFT_URL", server.url)
        for given, message in (("", "needs a token"), ("wrong", "does not accept the token")):
            monkeypatch.setenv("GRAFT_TOKEN", given)
            with pytest.raises(graft.ServerError, match=message):
                graft.Client().post("/rewrite", JOB)
        monkeypatch.setenv("GRAFT_TOKEN", f"{token}\n")
        assert graft.Client().post("/rewrite", JOB)["code"] == SOURCE
