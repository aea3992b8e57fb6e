"""ReLU to GELU over torchvision's `models` and `ops`, cold, against a bare parse and ast-grep."""

import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.bench import bare_parse, cold_request, report, side_by_side, timed
from support.server import Server, job_body

RULE = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
ROUNDS = 15


def zoo_paths():
    root = Path(importlib.util.find_spec("torchvision").origin).parent
    return root.parent, sorted(p for name in ("models", "ops") for p in (root / name).rglob("*.py"))


def ast_grep(folder):
    """One thread, as one worker has. It prints the diff and leaves the files."""
    program = Path(sys.executable).with_name("ast-grep")
    command = [program, "run", "-l", "python", "-j", "1", "-p", "nn.ReLU($$$A)", "-r", "nn.GELU()"]
    return timed(lambda: subprocess.run([*command, folder], check=True, capture_output=True))


def peak_megabytes(pid):
    """Of a process and all below it."""
    status = Path(f"/proc/{pid}/status").read_text()
    own = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return own + sum(peak_megabytes(child) for path in lists for child in path.read_text().split())


def main():
    root, paths = zoo_paths()
    files = {str(path.relative_to(root)): path.read_text() for path in paths}
    body = job_body(files, {"rules": [RULE]})
    with Server("--workers", "1") as server, tempfile.TemporaryDirectory() as folder:
        for name in files:
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, Path(folder, name))
        seconds = side_by_side(
            ROUNDS,
            graft=lambda: cold_request(server, "/rewrite", body),
            parse=lambda: bare_parse(paths, repeats=3),
            ast_grep=lambda: ast_grep(folder),
        )
        memory = peak_megabytes(server.process.pid)
    parse = seconds["parse"]
    detail = f"{len(files)} files: {seconds['graft'] * 1e3:.0f} ms; a parse {parse * 1e3:.0f} ms"
    ratio = seconds["graft"] / parse
    report("torchvision, ReLU to GELU, cold, in bare parses", ratio, at_most=2.2, detail=detail)
    report("ast-grep on the same files, in bare parses", seconds["ast_grep"] / parse)
    report("peak memory of the server and its worker, in MB", memory, at_most=300)


if __name__ == "__main__":
    main()
