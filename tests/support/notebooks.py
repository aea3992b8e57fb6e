"""A real Jupyter kernel of this environment's Python, for the tests that need nbclient."""

import contextlib
import os
import re
import sys
import tempfile

import nbformat
from jupyter_client import KernelManager
from nbclient import NotebookClient

from support import ROOT
from support.server import PATIENCE


def _environment(server, **extra):
    return {
        **os.environ,
        "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
        "PYTHONPATH": f"{ROOT / 'client'}:{ROOT / 'tests'}",
        "GRAFT_URL": server.url,
        **extra,
    }


def run_example(name, server, folder):
    """Executes examples/NAME in `folder`, and returns the outputs of all its cells."""
    notebook = nbformat.read(ROOT / "examples" / name, as_version=4)
    NotebookClient(notebook, timeout=5 * PATIENCE, startup_timeout=PATIENCE).execute(
        env=_environment(server), cwd=str(folder)
    )
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def shown(outputs, media_type):
    return "\n".join(each["data"].get(media_type, "") for each in outputs if "data" in each)


class Cell:
    """What one execution sent to the front end."""

    def __init__(self):
        self.outputs = []
        self.printed = ""
        self.error = None

    def take(self, message):
        content = message["content"]
        if message["msg_type"] == "stream":
            self.printed += content["text"]
        elif message["msg_type"] == "error":
            self.error = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content["traceback"]))
        elif "data" in content:
            self.outputs.append(content)


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def attempt(self, code, watch=lambda message: None):
        cell = Cell()

        def take(message):
            cell.take(message)
            watch(message)

        reply = self.client.execute_interactive(
            code, output_hook=take, timeout=10 * PATIENCE, stop_on_error=False
        )
        # Once GraphScope is imported, a traceback comes as rich output, not as an error.
        if reply["content"]["status"] != "ok" and cell.error is None:
            cell.error = shown(cell.outputs, "text/plain")
        return cell

    def run(self, code):
        cell = self.attempt(code)
        assert cell.error is None, cell.error
        return cell

    def value(self, expression):
        """Not by `print`: GraphScope's log of an earlier cell can arrive in this one's stream."""
        cell = self.run(f"display({{'text/x-value': str({expression})}}, raw=True)")
        return shown(cell.outputs, "text/x-value").strip()


@contextlib.contextmanager
def kernel(server, **environment):
    with tempfile.TemporaryDirectory() as folder:
        manager = KernelManager()
        manager.start_kernel(env=_environment(server, **environment), cwd=folder)
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(PATIENCE)
            yield Kernel(manager, client)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
