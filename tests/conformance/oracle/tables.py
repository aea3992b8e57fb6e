"""Whether the committed framework tables describe the installed release."""

import subprocess
import sys

from support import ROOT

FOLDER = ROOT / "compiler" / "rewrite" / "frameworks"


def stale_rows(framework, script="generate.py", suffix=".tsv"):
    command = [sys.executable, FOLDER / script, framework]
    generated = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    committed = (FOLDER / f"{framework}{suffix}").read_text()
    return sorted(set(generated.splitlines()) ^ set(committed.splitlines()))
