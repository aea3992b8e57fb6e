"""Debian's nginx and Redis, each on a free loopback port with a folder of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.server import PATIENCE


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what="the condition"):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result


class Daemon:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="graft-daemon-"))
        self.folder.chmod(0o755)  # under root, nginx's workers run as nobody
        self.port = free_port()
        self.process = None

    def _launch(self, program, *arguments):
        program = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [program, *map(str, arguments)], stdout=log, stderr=log, cwd=self.folder
            )
        wait_until(self._is_listening, program)

    def _is_listening(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            self.process.wait(PATIENCE)
        shutil.rmtree(self.folder)


class Nginx(Daemon):
    def start(self, http, workers=1):
        """`http` is the inside of the http block."""
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {self.folder / kind};" for kind in kinds)
        config = self.folder / "nginx.conf"
        config.write_text(
            f"daemon off; pid {self.folder}/pid; worker_processes {workers};"
            f"events {{}} http {{ {temporary}\n{http}\n}}"
        )
        self._launch("nginx", "-e", "stderr", "-c", config)


class Redis(Daemon):
    def __init__(self, *flags):
        super().__init__()
        self.flags = flags
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        own = ("--bind", "127.0.0.1", "--port", self.port, "--save", "")
        self._launch("redis-server", *own, *self.flags)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def command(self, *words):
        command = ["redis-cli", "-p", str(self.port), *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
