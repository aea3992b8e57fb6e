"""The Pregel examples on four threads, built with ThreadSanitizer."""

import os
import subprocess
import sys

import pytest

from support import udf_examples

pytestmark = pytest.mark.full

RUN = """
import os, sys
from pathlib import Path
from graft import engine
from support import udf_examples
from support.udf_hosts import EmbeddedHost

class Server:
    def bundle(self, *_, **__):
        return Path(sys.argv[2]).read_bytes()

del os.environ["LD_PRELOAD"]  # the compiler needs none
assert b"__tsan_write" in engine.build(Server().bundle(), optimize=False)._image
name, size = sys.argv[1], udf_examples.SIZE_FOR_THREADS
for fragments in 1, 2:
    udf_examples.check_example(EmbeddedHost(fragments), Server(), name, size, threads=[4])
"""


@pytest.mark.parametrize("name", [name for name in udf_examples.REFERENCES if "pie" not in name])
def test_no_race(graftd, tmp_path, name):
    bundle = tmp_path / "example.gar"
    bundle.write_bytes(udf_examples.example_bundle(graftd, name))
    library = subprocess.check_output(["c++", "-print-file-name=libtsan.so"], text=True).strip()
    settings = {"CXX": "c++ -fsanitize=thread -g1", "LD_PRELOAD": library}
    # The sanitizer needs the addresses that a kernel's widest randomisation takes.
    command = ["setarch", "-R", sys.executable, "-c", RUN, name, bundle]
    result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:6000]
