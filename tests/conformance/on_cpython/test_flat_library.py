"""Every function of standard library modules is flattened, and CPython's own tests judge them."""

import os
import subprocess
from pathlib import Path

import pytest

from support.flatness import comments, crowded_statements

PYTHON = "/usr/bin/python3"
QUICK = [
    "base64",
    "calendar",
    "colorsys",
    "configparser",
    "contextlib",
    "copy",
    "csv",
    "difflib",
    "fnmatch",
    "fractions",
    "getopt",
    "graphlib",
    "ipaddress",
    "netrc",
    "optparse",
    "pprint",
    "reprlib",
    "shlex",
    "string",
    "textwrap",
]
LONG = [
    "argparse",
    "dataclasses",
    "gettext",
    "heapq",
    "plistlib",
    "quopri",
    "statistics",
    "tokenize",
]

RUNNER = """
import importlib, sys, unittest
name, path = sys.argv[1:]
sys.modules.pop(name, None)
module = importlib.import_module(name)
assert module.__file__ == path, module.__file__
suite = unittest.defaultTestLoader.loadTestsFromName("test.test_" + name)
result = unittest.TextTestRunner().run(suite)
assert sys.modules[name] is module
sys.exit(not (result.wasSuccessful() and result.testsRun > len(result.skipped)))
"""


@pytest.fixture(scope="module")
def library():
    command = [PYTHON, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"]
    return Path(subprocess.check_output(command, text=True).strip())


@pytest.mark.parametrize("name", QUICK + [pytest.param(n, marks=pytest.mark.full) for n in LONG])
def test_flattened_module_passes_its_own_tests(graftd, library, tmp_path, name):
    source = (library / f"{name}.py").read_text()
    options = {"style": "flat", "framework": "python", "entry": "*"}
    reply = graftd.rewrite(source, **options)
    flat = reply["code"]
    left = [
        d["message"].split("`")[1] for d in reply["diagnostics"] if d["code"] == "not-flattened"
    ]
    assert crowded_statements(source)
    assert crowded_statements(flat, exempt=left) == []
    assert comments(flat) == comments(source)
    assert not graftd.rewrite(flat, **options)["changed"]

    path = tmp_path / f"{name}.py"
    path.write_text(flat)
    run = subprocess.run(
        [PYTHON, "-B", "-c", RUNNER, name, path],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-4000:]
