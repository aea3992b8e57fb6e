"""Runs `graft rewrite` with a trial, as a user does: in a process of its own."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT
from support.loading import write_files


class Project:
    def __init__(self, server, folder):
        self.folder = folder
        self.variables = {
            **os.environ,
            "GRAFT_URL": server.url,
            "PYTHONPATH": str(ROOT / "client"),
        }

    def write(self, files, rules=None):
        write_files(self.folder, files | ({"rules.json": json.dumps(rules)} if rules else {}))

    def copy_package(self, name):
        """With its neighbours, such as `torchvision.libs`."""
        installed = Path(importlib.util.find_spec(name).origin).parent
        for folder in filter(Path.is_dir, installed.parent.glob(f"{name}*")):
            shutil.copytree(folder, self.folder / folder.name)

    def read(self, name):
        return (self.folder / name).read_text()

    def python(self, *words, status=0):
        done = subprocess.run(
            [sys.executable, *words],
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def rewrite(self, *words, status=0):
        """Returns the JSON report."""
        rules = ["--rules", "rules.json"] if (self.folder / "rules.json").exists() else []
        done = self.python(
            "-m", "graft", "rewrite", "--format", "json", *rules, *words, status=status
        )
        return json.loads(done.stdout)


def errors(report):
    return [each["code"] for each in report["diagnostics"] if each["severity"] == "error"]
