"""The README's commands, run as they are written."""

import re
import shlex
import subprocess
import zipfile

import pytest

from support import ROOT


def commands(program):
    text = (ROOT / "README.md").read_text().replace("\\\n", "")
    return [shlex.split(line) for line in re.findall(rf"^{program} .*", text, re.MULTILINE)]


@pytest.fixture
def clone(project):
    folder = project({})
    (folder / "examples").symlink_to(ROOT / "examples")
    return folder


def test_the_curl_commands(graftd, clone):
    def curl(words):
        words = [word.replace("localhost:8484", graftd.url) for word in words]
        assert any(word.startswith(graftd.url) for word in words)
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    diff, _ = map(curl, commands("curl"))
    assert re.search(r"^-.*nn\.ReLU.*\n\+.*nn\.GELU", diff, re.MULTILINE)
    assert ".gs_conf.yaml" in zipfile.ZipFile(clone / "sssp.gar").namelist()


def test_the_clients_commands(graft_command, clone):
    diff, distances = (graft_command(*words[1:]).stdout for words in commands("graft"))
    assert "+        return F.gelu(x + y)" in diff
    assert distances == "id,value\n1,4.0\n2,7.0\n3,9.0\n4,inf\n6,0.0\n"
