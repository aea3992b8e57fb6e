"""HTTP over the private server's socket."""

from __future__ import annotations

from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from graft.errors import ServerError
from graft.private.program import Program
from graft.private.server import PrivateServer

URL = "http://graft.localhost"


class _Connection(HTTPConnection):
    def connect(self) -> None:
        """Each connection looks anew, since the server may have idled out or been replaced."""
        program = Program.find()
        if not program:
            raise ServerError("a private server needs Linux, and the package graft-server")
        self.sock = PrivateServer().connect(program)


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class PrivateAdapter(HTTPAdapter):
    def init_poolmanager(self, *arguments: Any, **keywords: Any) -> None:
        super().init_poolmanager(*arguments, **keywords)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool}
