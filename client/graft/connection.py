"""The HTTP conversation with graftd."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import http.client
import json
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader, ReadTimeoutError
from urllib3.util import Retry

from graft import __version__
from graft.diagnostics import Diagnostic
from graft.errors import CompileError, GraftError, InputError, ServerError
from graft.form import Form
from graft.private import transport
from graft.private.program import Program

DEFAULT_URL = "http://127.0.0.1:8484"
_PRIVATE = "private"
_CONNECT_SECONDS = 5
_TRANSFER_SECONDS = 60
_BUSY = (429, 502, 503)
_RETRIES = 5
_LONGEST_WAIT_SECONDS = 60


class _PatientRetry(Retry):
    """Waits as `Retry-After` asks, unless that would look like a hang."""

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            seconds = float(retry_after)  # a proxy may give a fraction, which HTTP does not allow
        except ValueError:
            seconds = self._seconds_until(retry_after)
        if seconds > _LONGEST_WAIT_SECONDS:
            raise ServerError(f"the server is busy and asks for a wait of {seconds:.0f} s")
        return seconds if seconds > 0 else 0

    def _seconds_until(self, date: str) -> float:
        try:
            return super().parse_retry_after(date)
        except InvalidHeader:
            return 0


class Client:
    """A connection to one server. `url` and `token` default to GRAFT_URL and GRAFT_TOKEN.

    With no address, it is the server on the default one, or else a private one that is started
    on demand. The address "private" always means the latter.

    `timeout` is the seconds to wait for a reply. By default it follows the server's own limits.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float | None = None
    ) -> None:
        self._given_url = (url or os.environ.get("GRAFT_URL") or "").strip()
        self.timeout = timeout
        self._token = (token or os.environ.get("GRAFT_TOKEN") or "").strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError("the token (GRAFT_TOKEN) must be one line of ASCII text")
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"graft-client/{__version__}"
        if self._token:
            self._session.auth = self._add_token
        # A job has no side effect, so even a POST is safe to send again.
        retry = _PatientRetry(
            total=_RETRIES,
            connect=1,
            read=1,
            other=0,
            allowed_methods=None,
            status_forcelist=_BUSY,
            backoff_factor=0.25,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))
        if self._given_url in ("", _PRIVATE):
            self._session.mount(transport.URL, transport.PrivateAdapter(max_retries=retry))

    @functools.cached_property
    def url(self) -> str:
        """The server's address, or "private"."""
        url = self._given_url
        if not url:
            url = _PRIVATE if Program.find() and not _is_graft(DEFAULT_URL) else DEFAULT_URL
        return (url if "://" in url or url == _PRIVATE else f"http://{url}").rstrip("/")

    def post(self, route: str, request: Mapping[str, Any]) -> dict[str, Any]:
        """Sends one job and returns its reply, both as the HTTP reference describes them."""
        return self._job(route, _json_bytes(request), {"Content-Type": "application/json"})

    def post_files(
        self, route: str, files: Mapping[str, bytes], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The same, for a job of UTF-8 files by path."""
        form = Form(files, _json_bytes(options), compress=not self._is_local)
        return self._job(route, form, form.headers)

    def get(self, route: str) -> dict[str, Any]:
        """The JSON of a route such as /version."""
        response = self._accepted("GET", route)
        reply = _json_object(response)
        if not reply:
            raise self._stranger(response)
        return reply

    def artifact(self, reply: Mapping[str, Any], suffix: str) -> bytes:
        """Fetches the reply's artifact whose name ends in `suffix`."""
        entry = next(each for each in reply["artifacts"] if each["name"].endswith(suffix))
        content = self._accepted("GET", entry["url"]).content
        if hashlib.sha256(content).hexdigest() != entry["sha256"]:
            raise ServerError(f"{entry['name']} arrived damaged from {self.shown_url}")
        return content

    @property
    def shown_url(self) -> str:
        if self.url == _PRIVATE:
            return "its private socket"
        scheme, _, rest = self.url.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2]}"

    def _add_token(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # As a plain header, the token would lose to an entry in ~/.netrc.
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    @property
    def _is_local(self) -> bool:
        try:
            host = urlsplit(self.url).hostname
        except ValueError:
            return False
        return self.url == _PRIVATE or host in ("127.0.0.1", "localhost", "::1")

    @functools.cached_property
    def _servers_patience(self) -> float:
        """The server ends a job that takes too long, and says why. That is worth the wait."""
        limits = _json_object(self._send("GET", "/version", _TRANSFER_SECONDS)).get("limits", {})
        return float(limits.get("answer_seconds", _TRANSFER_SECONDS)) + _TRANSFER_SECONDS

    def _job(self, route: str, body: bytes | Form, headers: Mapping[str, str]) -> dict[str, Any]:
        response = self._accepted("POST", route, data=body, headers=headers)
        reply = _json_object(response)
        if "key" not in reply:
            raise self._stranger(response)
        return reply

    def _accepted(self, method: str, path: str, **content: Any) -> requests.Response:
        response = self._send(method, path, self.timeout or self._servers_patience, **content)
        if not response.ok:
            raise self._refusal(response)
        return response

    def _send(self, method: str, path: str, seconds: float, **content: Any) -> requests.Response:
        try:
            return self._session.request(
                method,
                (transport.URL if self.url == _PRIVATE else self.url) + path,
                timeout=(_CONNECT_SECONDS, seconds),
                # A proxy that the environment names cannot reach this machine's loopback.
                proxies={"http": "", "https": "", "all": ""} if self._is_local else None,
                **content,
            )
        except ValueError:
            raise InputError(f"{self.shown_url} (GRAFT_URL) is not an HTTP address") from None
        except requests.RequestException as error:
            if isinstance(getattr(next(iter(error.args), None), "reason", None), ReadTimeoutError):
                silence = f"did not answer within {seconds:g} s"
                raise ServerError(f"the server at {self.shown_url} {silence}") from None
            raise ServerError(
                f"no Graft server answers at {self.shown_url}: {_root_cause(error)}\n"
                "Set GRAFT_URL to the address of yours, or unset it and install graft-server."
            ) from None

    def _refusal(self, response: requests.Response) -> GraftError:
        status, problem = response.status_code, _json_object(response)
        detail = problem.get("detail") or problem.get("title") or response.reason
        if self.url == _PRIVATE:
            detail = _with_variables_for_flags(detail)
        diagnostics = Diagnostic.all_from_json(problem.get("diagnostics", ()))
        if status == 401:
            advice = "does not accept the token in" if self._token else "needs a token: set"
            return ServerError(f"the server at {self.shown_url} {advice} GRAFT_TOKEN")
        if status in _BUSY:
            return ServerError(
                f"the server at {self.shown_url} is unavailable after {_RETRIES} retries: {detail}"
            )
        if status in (400, 413):
            return InputError(detail, diagnostics)
        if status == 422:
            error = CompileError(detail, diagnostics)
            error.needs = problem.get("needs", ())
            return error
        if status == 504:
            return ServerError(
                f"a proxy at {self.shown_url} gave up waiting for the server; its timeout must "
                "be longer than graftd's --queue-timeout and --job-timeout together"
            )
        if not problem:
            return self._stranger(response)
        return ServerError(f"the server at {self.shown_url} answered {status}: {detail}")

    def _stranger(self, response: requests.Response) -> ServerError:
        return ServerError(
            f"what answers at {self.shown_url} is not a Graft server "
            f"({response.status_code} {response.reason}); check GRAFT_URL"
        )


def _is_graft(url: str) -> bool:
    """Another program may have the port, and must not be sent any source."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=_CONNECT_SECONDS)
    with contextlib.closing(connection), contextlib.suppress(OSError, http.client.HTTPException):
        connection.request("GET", "/")
        return connection.getresponse().read(len(b"Graft ")) == b"Graft "
    return False


def _with_variables_for_flags(detail: str) -> str:
    """Nobody types the private server's flags: `(--max-files)` becomes `(GRAFT_MAX_FILES)`."""
    return re.sub(
        r"\(--([a-z-]+)\)", lambda flag: f"(GRAFT_{flag[1].upper().replace('-', '_')})", detail
    )


def _json_bytes(value: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"the request cannot be written as JSON: {error}") from None


def _json_object(response: requests.Response) -> dict[str, Any]:
    try:
        value = json.loads(response.content)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)
