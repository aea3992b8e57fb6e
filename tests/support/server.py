"""A real graftd on a free loopback port, and plain HTTP to it."""

import contextlib
import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from support import ROOT

GRAFTD = Path(os.environ.get("GRAFTD", ROOT / "build" / "graftd"))
PATIENCE = 120


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


def exchange(connection, method, path, body, headers):
    """One request, after which the connection is closed."""
    with contextlib.closing(connection):
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


def job_body(source, options, filename=None):
    """The JSON request for one text, or for a dict of them by path."""
    request = {"files": source} if isinstance(source, dict) else {"source": source}
    if filename:
        request["filename"] = filename
    # `class` is a keyword, so callers spell it `class_`.
    request["options"] = {name.rstrip("_"): value for name, value in options.items()}
    return json.dumps(request).encode()


class Server:
    """Starts at once. Flags follow, and so override, a free port and a database of its own."""

    def __init__(self, *flags, env=None, wrapper=()):
        self.folder = Path(tempfile.mkdtemp(prefix="graftd-"))
        self._log = self.folder / "log"
        own = ["--listen", "127.0.0.1:0", "--db", self.folder / "cache.db"]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [str(word) for word in (*wrapper, GRAFTD, *own, *flags)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **(env or {})},
            )
        self.host, self.port = self._await_address()
        self.url = f"http://{self.host}:{self.port}"

    def _await_address(self):
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            found = re.search(r"listening on http://(\S+):(\d+)\D", self.log)
            if found:
                return found[1], int(found[2])
            time.sleep(0.005)
        log = self.log
        self.close()
        raise RuntimeError(f"graftd did not start:\n{log}")

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def close(self):
        """Stops it, removes its files, and fails if a sanitizer found anything."""
        self.stop()
        log = self.log
        shutil.rmtree(self.folder)
        finding = re.search(r"ERROR: \w+Sanitizer|\.[ch]:\d+:\d+: runtime error", log)
        assert not finding, log[finding.start() :][:5000]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)
        return exchange(connection, method, path, body, headers)

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, route, source, *, filename=None, headers=None, **options):
        return self.request("POST", route, job_body(source, options, filename), headers)

    def _job(self, route, source, status, options):
        reply = self.post(route, source, **options)
        assert reply.status == status, f"{reply.status}: {reply.body[:4000].decode()}"
        return reply.json()

    def rewrite(self, source, *, status=200, **options):
        """The decoded reply for a text or a dict of files, which must have that status."""
        return self._job("/rewrite", source, status, options)

    def compile_udf(self, source, *, status=200, **options):
        return self._job("/udf/compile", source, status, options)

    def artifact(self, reply, suffix):
        """The bytes of the one artifact of a decoded reply whose name ends so."""
        (url,) = (each["url"] for each in reply["artifacts"] if each["name"].endswith(suffix))
        fetched = self.get(url)
        assert fetched.status == 200, fetched.body
        return fetched.body

    def bundle(self, source, **options):
        return self.artifact(self.compile_udf(source, **options), ".gar")
