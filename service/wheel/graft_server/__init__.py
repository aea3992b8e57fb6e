"""Graft's server, which parses with the Python that it is installed in."""

import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))
LIBRARY = os.path.join(_FOLDER, "_graftd.abi3.so")
# With no site, environment or bytecode: a worker is to hold nothing but the parser.
COMMAND = [sys.executable, "-EsSB", "-Wignore", os.path.join(_FOLDER, "graftd.py")]


def main() -> None:
    """The command `graftd`."""
    os.execv(sys.executable, [*COMMAND, *sys.argv[1:]])
