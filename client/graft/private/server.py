"""Finding, starting and stopping the private server.

It listens on a socket in a folder that only its user may enter. Clients take turns under a lock,
so two that start at once share one server.
"""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from graft.errors import ServerError
from graft.private.program import Program
from graft.user_cache import user_cache

_START_SECONDS = 60
_POLL_SECONDS = 0.005
_CREDENTIALS = struct.Struct("iII")
# A server that is replaced first finishes the jobs of other clients, however long they take.
_FLAGS = ("--db", "cache.db", "--log-level", "warning", "--drain-timeout", "24h")


class PrivateServer:
    def __init__(self) -> None:
        self.folder = user_cache() / f"server-{os.getuid()}"
        # Machines may share a home folder, but cannot reach each other's sockets.
        host = socket.gethostname()
        self.socket, self.log, self._version, self._lock = (
            self.folder / f"{host}.{ending}" for ending in ("socket", "log", "version", "lock")
        )

    def connect(self, program: Program) -> socket.socket:
        """A connection to a server that runs `program`, which is started if need be."""
        with self._turn():
            connection = self._dial()
            if connection and _read(self._version) == program.version:
                return connection
            if connection:
                with connection:
                    _terminate(connection)
            self._start(program)
            connection = self._dial()
        if not connection:
            raise self._failure("stopped at once")
        return connection

    def process_id(self) -> int | None:
        with self._turn():
            connection = self._dial()
        if not connection:
            return None
        with connection:
            return _peer(connection)[0]

    def stop(self) -> bool:
        """Returns whether one ran. It takes no new request, and finishes those that it has."""
        with self._turn():
            connection = self._dial()
            if not connection:
                return False
            with connection:
                _terminate(connection)
            self.socket.unlink()
        return True

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        import fcntl  # Windows has none, and no private server

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.folder.lstat().st_uid != os.getuid():
                raise PermissionError(f"{self.folder} belongs to another user")
            self.folder.chmod(0o700)
            with self._lock.open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
        except OSError as error:
            raise ServerError(
                f"cannot run a private server; GRAFT_CACHE can move its folder: {error}"
            ) from None

    def _dial(self) -> socket.socket | None:
        with contextlib.ExitStack() as until_connected:
            connection = until_connected.enter_context(socket.socket(socket.AF_UNIX))
            # A socket's address holds 107 bytes, which the folder's own path may exceed.
            folder = os.open(self.folder, os.O_PATH)
            try:
                connection.connect(f"/proc/self/fd/{folder}/{self.socket.name}")
            except (FileNotFoundError, ConnectionRefusedError):
                return None
            finally:
                os.close(folder)
            if _peer(connection)[1] != os.getuid():
                raise PermissionError(f"another user listens on {self.socket}")
            until_connected.pop_all()
            return connection

    def _start(self, program: Program) -> None:
        for path in (self.socket, self.log):
            path.unlink(missing_ok=True)
        self._version.write_text(program.version)
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*program.command, "--listen", f"unix:{self.socket.name}", *_FLAGS],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=program.environment,
                start_new_session=True,
            )
        # A notebook's kernel outlives the server, which would stay a zombie.
        threading.Thread(target=process.wait, daemon=True).start()
        deadline = time.monotonic() + _START_SECONDS
        while "listening on" not in _read(self.log):
            if process.returncode is not None or time.monotonic() > deadline:
                process.kill()
                raise self._failure("did not start")
            time.sleep(_POLL_SECONDS)

    def _failure(self, what: str) -> ServerError:
        return ServerError(f"the private server {what}:\n{_read(self.log).strip()}")


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except FileNotFoundError:
        return ""


def _peer(connection: socket.socket) -> tuple[int, int]:
    """The process and user at the other end. Unlike a file of ids, the kernel is never stale."""
    packed = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    process, user, _ = _CREDENTIALS.unpack(packed)
    return process, user


def _terminate(connection: socket.socket) -> None:
    process, _ = _peer(connection)
    # One in another container has no id here, and is left to its idle timeout.
    if process > 0:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGTERM)
