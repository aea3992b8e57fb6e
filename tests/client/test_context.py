"""A named file among others, from the command to the real resolver and back."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from samples import MODEL, SWAP, SWAPPED

import graft
from support.loading import write_files

ERASE = {"match": {"type": "nn.Dropout"}, "erase": True}
BASE = """\
from torch import nn


class Base(nn.Module):
    def __init__(self):
        super().__init__()
        self.drop = nn.Dropout()

    def forward(self, x):
        return self.drop(x)
"""
CHILD = """\
from pkg import Base


class Child(Base):
    def forward(self, x):
        return self.drop(x + 1)
"""
ALIASES = {
    "acts/__init__.py": "from .table import *\n",
    "acts/table.py": "from . import deep\n\nAct = deep.Act\n",
    "acts/deep.py": "from torch import nn\n\nAct = nn.ReLU\n",
}
USES_ALIAS = "from acts import Act\n" + MODEL.replace("nn.ReLU", "Act")


def test_an_erased_layer_does_not_break_a_subclass_in_another_file(project, graft_command):
    files = {"pkg/__init__.py": "from .base import Base\n", "pkg/base.py": BASE, "child.py": CHILD}
    project({**files, "rules.json": json.dumps(ERASE)})
    graft_command("rewrite", "--rules", "rules.json", "--write", "pkg/base.py")
    assert "self.drop = nn.Identity()" in Path("pkg/base.py").read_text()
    assert Path("child.py").read_text() == CHILD


@pytest.mark.parametrize(
    "taking",
    [
        "from base import Base",
        "import base\nBase = base.Base",
        "import importlib\nBase = importlib.import_module('pkg.base').Base",
    ],
)
def test_an_erased_layer_does_not_break_a_script_beside_it(project, graft_command, taking):
    script = f"{taking}\n\nBase().drop(1)\n"
    files = {"pkg/__init__.py": "", "pkg/base.py": BASE, "pkg/train.py": script}
    project({**files, "rules.json": json.dumps(ERASE)})
    graft_command("rewrite", "--rules", "rules.json", "--write", "pkg/base.py")
    assert "self.drop = nn.Identity()" in Path("pkg/base.py").read_text()


def test_an_erased_layer_does_not_break_a_wrapper_that_never_names_it(project, graft_command):
    project(
        {
            "pkg/__init__.py": "",
            "pkg/base.py": BASE,
            "pkg/helper.py": "def use(net, x):\n    return net.drop(x)\n",
            "pkg/main.py": "from .base import Base\nfrom .helper import use\n\nuse(Base(), 1)\n",
            "rules.json": json.dumps(ERASE),
        }
    )
    graft_command("rewrite", "--rules", "rules.json", "--write", "pkg/base.py")
    assert "self.drop = nn.Identity()" in Path("pkg/base.py").read_text()


@pytest.mark.parametrize(
    ("rule", "last", "status", "kept"),
    [
        (ERASE, "drop(1)", 0, "nn.Identity()"),
        ({"match": ERASE["match"], "replace": {"layer": "nn.GELU()"}}, "drop.p", 1, "nn.Dropout()"),
    ],
)
def test_a_use_at_the_end_of_many_unsent_helpers_is_seen(
    project, rewrite, rule, last, status, kept
):
    files = {
        f"pkg/h{i}.py": f"from .h{i + 1} import f{i + 1}\n\ndef f{i}(v):\n    f{i + 1}(v)\n"
        for i in range(8)
    }
    inner, path = "from .base import Base as Part\n", "v.part.part.part"
    for i in range(3):
        holder = BASE.replace("Base", f"N{i}").replace("drop", "part").replace("nn.Dropout", "Part")
        files[f"pkg/n{i}.py"], inner = inner + holder, f"from .n{i} import N{i} as Part\n"
    files["pkg/h8.py"] = f"def f8(v):\n    print({path}.{last})\n"
    files["pkg/main.py"] = inner + "from .h0 import f0\n\ndef main():\n    f0(Part())\n"
    project({**files, "pkg/__init__.py": "", "pkg/base.py": BASE, "rules.json": json.dumps(rule)})
    rewrite("--write", "pkg/base.py", status=status)
    assert f"self.drop = {kept}" in Path("pkg/base.py").read_text()


def test_the_class_that_a_rule_imports_is_read(project, rewrite):
    rule = {
        "match": ERASE["match"],
        "replace": {"layer": "Base()"},
        "imports": ["from layers import Base"],
    }
    reader = BASE.replace("Base", "Net").replace("self.drop(x)", "self.drop(x) * self.drop.p")
    project({"layers.py": BASE, "net.py": reader, "rules.json": json.dumps(rule)})
    assert "which Base lacks" in rewrite("net.py", status=1).stderr


def test_a_name_is_followed_through_the_project_in_rounds(project, rewrite):
    project({**ALIASES, "net.py": USES_ALIAS})
    rewrite("--write", "net.py")
    assert "self.act = nn.GELU()" in Path("net.py").read_text()


def test_a_name_is_followed_into_an_installed_library(project, rewrite, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    write_files(next(folder.glob("lib/*/site-packages")), ALIASES)
    project({"net.py": USES_ALIAS})
    assert "+        self.act = nn.GELU()" in rewrite("--python", folder).stdout
    project({"rules.json": json.dumps({**SWAP[0], "expect": {"min": 1}})})
    rewrite("--python", folder)


@pytest.mark.parametrize("bad", ["print 'ReLU'\n", "class {{ name }}: pass\n", "x = 1\0\n"])
def test_a_file_that_does_not_parse_costs_that_file_alone(project, rewrite, bad):
    project({"net.py": MODEL, "old.py": bad})
    with pytest.warns(graft.GraftWarning):
        result = graft.rewrite(".", SWAP)
    assert (result.complete, result.files) == (False, {"net.py": SWAPPED})
    assert "old.py:1:" in rewrite("--write", status=1).stderr
    assert Path("net.py").read_text() == SWAPPED
    rewrite("--check", "--exclude", "old.py")


def test_a_site_that_is_left_fails_the_run(project, rewrite):
    rule = {"match": {"type": "nn.Linear", "args": {"bias": False}}, "set_args": {"bias": True}}
    undecided = "import os\n" + MODEL.replace("False", "bool(os.getenv('BIAS'))")
    project({"net.py": MODEL, "other.py": undecided, "rules.json": json.dumps(rule)})
    assert rewrite("--write", status=1).stderr.endswith("the run is incomplete\n")
    assert Path("net.py").read_text() == MODEL.replace("False", "True")
    assert Path("other.py").read_text() == undecided
