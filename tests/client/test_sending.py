"""Which files a rewrite sends, and which never leave the machine."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from samples import MODEL, SWAP

import graft
from graft import progress
from support.loading import write_files

BASE = {"pkg/__init__.py": "", "pkg/base.py": MODEL}


class Wire:
    """Notes each request on its way to the real server, and may add to the `needs` of replies."""

    def __init__(self):
        self.requests, self.needs, self.refuses_without = [], [], None

    @property
    def context(self):
        return set(self.requests[-1][1].get("context", ()))

    def post(self, real, client, route, files, options):
        self.requests.append((files, options))
        if self.refuses_without and self.refuses_without not in files:
            error = graft.CompileError("undecided")
            error.needs = self.needs
            raise error
        return {**real(client, route, files, options), "needs": self.needs}


@pytest.fixture
def wire(monkeypatch):
    wire, real = Wire(), graft.Client.post_files
    monkeypatch.setattr(graft.Client, "post_files", lambda *given: wire.post(real, *given))
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    return wire


@pytest.fixture
def environment(tmp_path_factory):
    """Another environment, with a library that cannot be imported."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    library = {
        "zoo/__init__.py": "raise SystemExit(3)\nfrom .layers import Mlp, Other\n",
        "zoo/layers/__init__.py": "from .mlp import Mlp\nfrom .other import Other\n",
        "zoo/layers/mlp.py": "class Mlp: ...\n",
        "zoo/layers/other.py": "class Other: ...\n",
        "spread/part/one.py": "",
        "single.py": "",
    }
    write_files(next(folder.glob("lib/*/site-packages")), library)
    return folder


MLP = {"zoo/__init__.py", "zoo/layers/__init__.py", "zoo/layers/mlp.py"}


@pytest.mark.parametrize(
    "user",
    [
        "from pkg.base import Net\nclass Child(Net): ...",
        "from .base import Net as Parent\nParent()",
        "from.base import(Net)\nNet()",
        "from . base import Net\nNet()",
        "from pkg.base import (  # the (only) one\n    Net,\n)\nNet()",
        "from pkg.base \\\n    import Net\nNet()",
        "\ufefffrom pkg.base import Net\r\nNet()\r\n",
        "x = 1; from pkg.base import Net; Net()",
        "def f():\n\tif True: from .base import Net; Net()",
        "from .base import *\nNet()",
        "from . import base\nbase.Net()",
        "import os, pkg.base\npkg.base.Net()",
        "import pkg.base as b\nb.Net()",
        "import pkg\npkg.base.Net()",
    ],
)
def test_a_user_goes_along_however_it_imports(project, rewrite, wire, user):
    project({**BASE, "pkg/user.py": user, "pkg/bystander.py": "import pkg\npkg.other()\n"})
    project({"pkg/manual.py": '"""\n>>> from pkg.base import Net\n>>> Net()\n"""\n'})
    rewrite("--check", "pkg/base.py", status=1)
    assert wire.context == {"pkg/__init__.py", "pkg/user.py"}


@pytest.mark.parametrize(
    "middle",
    [
        "from .base import Net as Made",
        "class Made(\n    Net\n):\n    pass",
        "Made = Net",
        "a, Made = 1, partial(\nNet)",
        "try:\n    Made = Net\nexcept NameError:\n    pass",
        "Made = {}\nMade.update(net=Net)",
        "@cache\ndef Made():\n    '''\nclass Decoy:\n    '''\n    return Net()",
        "def helper():\n    return Net()\n\ndef Made():\n    return helper()",
        "class Made:\n  def __init__(self):\n    self.net = self.build()\n"
        "  def build(self):\n    return Net()",
    ],
)
def test_a_user_of_what_is_made_from_the_file_goes_along(project, rewrite, wire, middle):
    apart = "class Apart:\n    def test(self):\n        Net()\n"
    project(
        {
            **BASE,
            "pkg/middle.py": f"from .base import Net\n{middle}\n{apart}",
            "pkg/api/__init__.py": "from ..middle import *\n",
            "scripts/far.py": "from pkg.api import Made\nMade()\n",
            "scripts/bystander.py": "from pkg.api import Apart\nApart()\n",
        }
    )
    rewrite("--check", "pkg/base.py", status=1)
    expected = {"pkg/__init__.py", "pkg/middle.py", "pkg/api/__init__.py", "scripts/far.py"}
    assert wire.context == expected


def test_a_star_reaches_through_several_named_files(project, rewrite, wire):
    project({**BASE, "pkg/__init__.py": "from .api import *"})
    project({"pkg/api.py": "from .base import Net as Made", "idle.py": "from pkg import *"})
    project({"user.py": "from pkg import *\nMade()"})
    rewrite("--check", "pkg", status=1)
    assert wire.context == {"user.py"}


def test_a_module_that_a_package_passes_on_is_followed(project, rewrite, wire):
    files = {"pkg/__init__.py": "from .deep import base", "pkg/deep/__init__.py": ""}
    project({**files, "pkg/deep/base.py": MODEL, "user.py": "from pkg import base\nbase.Net()"})
    rewrite("--check", "pkg/deep/base.py", status=1)
    assert "user.py" in wire.context


@pytest.mark.parametrize(
    ("target", "user", "module", "names"),
    [
        ("ns/sub/base.py", "ns/other/child.py", "ns.sub.base", None),
        ("ns/sub/base.py", "ns/other/child.py", "..sub.base", None),
        ("ns/pkg/base.py", "child.py", "ns.pkg.base", None),
        ("src/pkg/base.py", "tests/child.py", "pkg.base", ["pkg/base.py", "child.py"]),
        ("src/pkg/base.py", "child.py", "src.pkg.base", None),
    ],
)
def test_files_are_named_as_they_are_imported(project, rewrite, wire, target, user, module, names):
    project({target: MODEL, user: f"from {module} import Net\nclass Child(Net): ...\n"})
    if "pkg" in target:
        project({Path(target).with_name("__init__.py"): ""})
    rewrite("--check", target, status=1)
    assert {name for name in wire.requests[-1][0] if "__init__" not in name} == set(
        names or [target, user]
    )


def test_users_of_one_name_all_go_along(project, rewrite, wire):
    user = "import helper\nfrom pkg.base import Net\nNet()\n"
    for folder in "ab":
        project({f"{folder}/train.py": f"# {folder}\n{user}", f"{folder}/helper.py": ""})
    project(BASE)
    rewrite("--check", "pkg", status=1)
    assert {text[:3] for text in wire.requests[-1][0].values()} >= {b"# a", b"# b"}


def test_imports_go_along_only_as_far_as_they_are_needed(project, rewrite, wire):
    project(
        {
            "pkg/__init__.py": "",
            "pkg/net.py": f"from .layers import Act\n{MODEL}",
            "pkg/layers/__init__.py": "from .act import Act\nfrom .norm import Norm\n",
            "pkg/layers/act.py": "from ..util.deep import helper\nAct = helper\n",
            "pkg/layers/norm.py": "",
            "pkg/util/deep.py": "",
        }
    )
    rewrite("--check", "pkg/net.py", status=1)
    direct = {"pkg/__init__.py", "pkg/layers/__init__.py", "pkg/layers/act.py"}
    assert (len(wire.requests), wire.context) == (1, direct)
    wire.needs = ["pkg.util.deep.helper.more", "absent.thing"]
    rewrite("--check", "pkg/net.py", status=1)
    assert (len(wire.requests), wire.context) == (3, direct | {"pkg/util/deep.py"})


def test_a_need_is_followed_through_the_stars_that_give_it(project, rewrite, wire):
    stars = "from .idle import *\nfrom .inner import *  # noqa\n"
    project({"net.py": MODEL, "acts/__init__.py": stars, "acts/idle.py": "# Act\n"})
    project({"acts/inner.py": "from . import *\nfrom .table import *", "acts/table.py": "Act = 1"})
    wire.needs = ["acts.Act"]
    rewrite("--check", "net.py", status=1)
    assert wire.context == {"acts/__init__.py", "acts/inner.py", "acts/table.py"}


def test_a_failure_is_believed_only_once_its_needs_are_met(project, rewrite, wire):
    project({**BASE, "pkg/late.py": ""})
    wire.refuses_without = "pkg/late.py"
    assert "undecided" in rewrite("pkg/base.py", status=2).stderr
    wire.needs = ["pkg.late.Thing"]
    assert "+        self.act = nn.GELU()" in rewrite("pkg/base.py").stdout


@pytest.mark.parametrize("hidden_by", ["gitignore", "gitignore alone", "exclude", "link"])
def test_a_withheld_file_never_leaves(
    project, rewrite, graft_command, wire, monkeypatch, hidden_by
):
    secret = "from pkg.base import Net\nKEY = Net('hunter2')\n"
    imports = "from pkg.keys import KEY\nimport keys\n"
    folder = project({**BASE, "pkg/base.py": imports + MODEL, "pkg/keys.py": secret})
    project({"keys.py": secret, "pkg/__init__.py": "from .keys import KEY\n"})
    if hidden_by == "exclude":
        project({"pyproject.toml": 'tool.graft.exclude = ["keys.py"]'})
    elif hidden_by == "link":
        project({".gitignore": "/keys.py\n"})
        Path("pkg/keys.py").unlink()
        Path("pkg/keys.py").symlink_to("../keys.py")
    else:
        project({".gitignore": "keys.py\n"})
    if hidden_by == "gitignore alone":
        shutil.rmtree(".git")
    monkeypatch.syspath_prepend(folder)
    wire.needs = ["keys.KEY", "pkg.KEY", "pkg.keys.KEY", "pkg/keys", "pkg..keys", f"{folder}/keys"]
    for path in (".", "pkg", "pkg/base.py"):
        rewrite("--check", path, status=1)
        graft_command("graph", path)
        graft.rewrite(path, SWAP)
    graft.rewrite(imports + MODEL, SWAP)
    assert len(wire.requests) >= 10
    assert not [text for files, _ in wire.requests for text in files.values() if b"hunter2" in text]


@pytest.mark.parametrize("chosen_by", ["interpreter", "folder", "VIRTUAL_ENV"])
def test_a_library_gives_only_the_modules_that_are_needed(
    project, rewrite, wire, environment, monkeypatch, chosen_by
):
    project({"net.py": MODEL, "json.py": "raise SystemExit(4)\n"})
    wire.needs = ["zoo.Mlp.forward", "spread.part.one.thing", "single.thing", "absent.thing"]
    rewrite("--check", "net.py", status=1)
    assert not wire.context
    flags = ["--python", environment / "bin/python" if chosen_by == "interpreter" else environment]
    if chosen_by == "VIRTUAL_ENV":
        monkeypatch.setenv("VIRTUAL_ENV", str(flags.pop()))
        flags.clear()
    rewrite("--check", "net.py", *flags, status=1)
    assert wire.context == MLP | {"spread/part/one.py", "single.py"}


def test_an_environment_inside_the_project_is_a_library(project, rewrite, wire, environment):
    project({"net.py": MODEL, ".gitignore": ".venv\n"})
    shutil.copytree(environment, ".venv", symlinks=True)
    wire.needs = ["zoo.layers.Mlp"]
    rewrite("--check", "--python", ".venv", status=1)
    assert wire.context == MLP


def test_a_notebook_reads_its_own_environment(project, served, wire, environment, monkeypatch):
    monkeypatch.syspath_prepend(next(environment.glob("lib/*/site-packages")))
    wire.needs = ["zoo.layers.Mlp"]
    assert graft.rewrite(MODEL, SWAP).code == MODEL.replace("ReLU", "GELU")
    assert wire.context == MLP
    assert "zoo" not in sys.modules


def test_an_installed_package_is_a_project_of_its_own(project, rewrite, wire, environment):
    (site,) = environment.glob("lib/*/site-packages")
    user = "from zoo.layers.mlp import Mlp\nMlp()\n"
    write_files(site, {"zoo/user.py": user, "neighbour.py": user})
    rewrite(site / "zoo/layers/mlp.py")
    assert set(wire.requests[-1][0]) == MLP | {"zoo/user.py"}


def test_a_long_run_shows_progress(project, rewrite, monkeypatch):
    project({"net.py": MODEL})
    shown, real, announce = threading.Event(), graft.Client.post_files, progress.Progress.announce
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    monkeypatch.setattr(
        progress.Progress, "announce", lambda *given: announce(*given) or shown.set()
    )
    monkeypatch.setattr(graft.Client, "post_files", lambda *given: shown.wait(60) and real(*given))
    result = rewrite()
    assert result.stderr.startswith("working on 1 file (")
    assert result.stdout.startswith("--- a/net.py")
