"""Every byte that an edit does not need stays, names are the file's own, and diffs apply."""

import subprocess

import pytest

from support.loading import write_files
from support.rule_checks import edited, rewritten

RULES = [
    {"match": {"type": "nn.functional.relu"}, "replace": {"call": "$0 * torch.sigmoid($0)"}},
    {"match": {"type": "nn.functional.dropout"}, "erase": True},
    {"match": {"type": "nn.functional.elu"}, "insert_after": {"call": "$0 * $0"}},
]

BEFORE = """\
import torch.nn.functional as F  # é


def forward(x):
    if x:
        x = F.relu(x + 1)  # gate
    x = F.dropout(x)
    x = F.elu(x)
"""

AFTER = """\
import torch
import torch.nn.functional as F  # é


def forward(x):
    if x:
        add_var = x + 1
        x = add_var * torch.sigmoid(add_var)  # gate
    x = F.elu(x)
    x = x * x
"""

SAVED_AS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("    ", "\t"),
    "no last newline": lambda text: text.rstrip("\n"),
    "CRLF, no last newline": lambda text: text.replace("\n", "\r\n").rstrip(),
    "indented": lambda text: "".join(
        f"  {line}" if line.strip() else line for line in text.splitlines(True)
    ),
}

PATCHERS = [["git", "apply", "--whitespace=nowarn"], ["patch", "-p1", "--batch"]]


def assert_diff_applies(folder, files, reply):
    for command in PATCHERS:
        write_files(folder, files)
        subprocess.run(command, input=reply["diff"].encode(), cwd=folder, check=True)
        for path, text in {**files, **reply["files"]}.items():
            assert (folder / path).read_bytes() == text.encode(), command


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_keeps_its_ways(graftd, tmp_path, save):
    assert rewritten(graftd, save(BEFORE), *RULES)["code"] == save(AFTER)
    files = {"net.py": save(BEFORE)}
    assert_diff_applies(tmp_path, files, graftd.rewrite(files, rules=RULES))


def test_a_diff_has_hunks_and_odd_paths(graftd, tmp_path):
    long = BEFORE + "".join(
        f"\n\ndef f{n}(x):\n    y = {n}\n    return F.dropout(x)\n{'#' * (n % 2)}\n" * (1 + n % 3)
        for n in range(9)
    )
    files = {"a b/net.py": long, 'q"uote.py': BEFORE, "é.py": BEFORE, "same.py": "x = 1\n"}
    reply = graftd.rewrite(files, rules=RULES)
    assert "same.py" not in reply["files"]
    assert "-    y = " not in reply["diff"]
    assert_diff_applies(tmp_path, files, reply)


def test_a_diff_shows_only_what_changed(graftd):
    source = "import torch\n" + "a = 1\n" * 5 + "b = torch.relu(a)\n" + "c = 1\n" * 5
    rule = {"match": {"type": "torch.relu"}, "replace": {"call": "torch.tanh($0)"}}
    assert graftd.rewrite(source, rules=[rule], filename="m.py")["diff"] == (
        "--- a/m.py\n+++ b/m.py\n@@ -4,7 +4,7 @@\n"
        + " a = 1\n" * 3
        + "-b = torch.relu(a)\n+b = torch.tanh(a)\n"
        + " c = 1\n" * 3
    )


SPELLINGS = {
    "package": ("import torch\n", "", "torch.nn.functional.gelu"),
    "module": ("import torch\nfrom torch import nn\n", "", "nn.functional.gelu"),
    "alias": ("import torch\nimport torch.nn.functional as fn\n", "", "fn.gelu"),
    "member": ("from torch.nn.functional import gelu as act\n", "", "act"),
    "beside its kin": (
        "from torch.nn.functional import elu, relu\n",
        "from torch.nn.functional import elu, gelu, relu\n",
        "gelu",
    ),
    "missing": (
        "from torch import Tensor\n",
        "import torch.nn.functional as F\nfrom torch import Tensor\n",
        "F.gelu",
    ),
    "taken": (
        "from torch import Tensor\nF = 1\n",
        "import torch.nn.functional as F_1\nfrom torch import Tensor\nF = 1\n",
        "F_1.gelu",
    ),
    "only for type checking": (
        "import typing\nif typing.TYPE_CHECKING:\n    import torch\n",
        "import typing\n\nimport torch.nn.functional as F\n"
        "if typing.TYPE_CHECKING:\n    import torch\n",
        "F.gelu",
    ),
}

BEFORE_OUTPUT = {"match": {"kind": "Output"}, "insert_before": {"call": "nn.functional.gelu($0)"}}


@pytest.mark.parametrize(("imports", "new_imports", "name"), SPELLINGS.values(), ids=SPELLINGS)
def test_names_are_spelled_as_imported(graftd, imports, new_imports, name):
    code = edited(graftd, f"{imports}def forward(x):\n    return x\n", BEFORE_OUTPUT)
    assert code == f"{new_imports or imports}def forward(x):\n    return {name}(x)\n"


def test_a_local_does_not_capture_a_framework_name(graftd):
    source = "import torch.nn.functional as F\ndef forward(x):\n    N, F = x.shape\n    return x\n"
    code = edited(graftd, source, BEFORE_OUTPUT)
    assert "import torch.nn.functional as F_1\n" in code
    assert "return F_1.gelu(x)" in code


def test_an_import_follows_the_docstring_and_the_future(graftd):
    rule = {
        "match": {"kind": "Output"},
        "insert_before": {"call": "sqrt($0)"},
        "imports": "from math import sqrt",
    }
    body = "# The entry.\ndef forward(x):\n    return {}\n"
    for head, new_head in [
        ("#!/usr/bin/env python\n", "#!/usr/bin/env python\nfrom math import sqrt\n\n\n"),
        ('"""Doc."""\n', '"""Doc."""\nfrom math import sqrt\n\n\n'),
        (
            "from __future__ import annotations\n",
            "from __future__ import annotations\n\nfrom math import sqrt\n",
        ),
    ]:
        assert edited(graftd, head + body.format("x"), rule) == new_head + body.format("sqrt(x)")


def test_a_rule_import_yields_to_the_files_own_name(graftd):
    rule = {
        "match": {"kind": "Output"},
        "insert_before": {"call": "sqrt($0)"},
        "imports": ["from math import sqrt"],
    }
    scope = {}
    exec(edited(graftd, "def forward(x, sqrt=None):\n    return x\n", rule), scope)
    assert scope["forward"](9) == 3


def test_no_import_is_added_without_an_edit(graftd):
    rule = {
        "match": {"type": "absent"},
        "replace": {"call": "Q($0)"},
        "imports": ["from q import Q", "import r"],
    }
    assert not rewritten(graftd, "x = 1\n", rule)["changed"]


def test_a_submodule_is_imported_before_it_is_used(graftd):
    rule = {
        "match": {"type": "run"},
        "replace": {"call": "torch.utils.checkpoint.checkpoint($callee, $args)"},
    }
    code = edited(
        graftd, "import torch\nfrom lib import run\ndef forward(x):\n    return run(x)\n", rule
    )
    assert code.startswith("import torch\nimport torch.utils.checkpoint\n")


ARGUMENTS = {
    "f(x, a=1, b=2)": "f(x, b=2, c=3)",
    "f(x, b=2, a=1)": "f(x, b=2, c=3)",
    "f(x, 1, (2))": "f(x, b=(2), c=3)",
    "f(x,)": "f(x, c=3,)",
    "f(\n    x,\n    a=1,\n    b=2,  # two\n)": "f(\n    x,\n    b=2,  # two\n    c=3,\n)",
    "f(\n    x,\n    b=2\n)": "f(\n    x,\n    b=2,\n    c=3\n)",
    "f(\n    x,  # (it)\n    a=1,\n)": "f(\n    x,  # (it)\n    c=3,\n)",
    "f(x, a=1,\n  b=2)": "f(x,\n  b=2, c=3)",
    "f(i for i in x)": "f((i for i in x), c=3)",
}


@pytest.mark.parametrize(("call", "expected"), ARGUMENTS.items())
def test_arguments_follow_the_layout(graftd, call, expected):
    head = "def f(x, a=0, b=0, c=0): pass\nx = []\n"
    rule = {"match": {"type": "f"}, "set_args": {"a": None, "c": "3"}}
    assert edited(graftd, f"{head}{call}\n", rule) == f"{head}{expected}\n"


def test_tokens_do_not_run_together(graftd):
    rule = {"match": {"type": "operator.neg"}, "replace": {"call": "abs($0)"}}
    assert "return abs(x)" in edited(graftd, "def forward(x):\n    return-x\n", rule)


def test_a_dollar_in_a_string_is_text(graftd):
    rule = {"match": {"kind": "Output"}, "insert_before": {"call": "($0, '$1 %s', '#')"}}
    assert "return (x, '$1 %s', '#')" in edited(graftd, "def forward(x):\n    return x\n", rule)


@pytest.mark.parametrize(
    ("base", "entry", "module"), [("Module", "forward", "F"), ("Cell", "construct", "ops")]
)
def test_a_class_without_its_imports(graftd, base, entry, module):
    source = (
        f"    class Net(nn.{base}):\n"
        "        def __init__(self):\n"
        "            super().__init__()\n"
        "            self.act = nn.ReLU()\n\n"
        f"        def {entry}(self, x):\n"
        f"            return {module}.relu(self.act(x))\n"
    )
    reply = rewritten(
        graftd,
        source,
        {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
        {"match": {"type": f"{module}.relu"}, "replace": {"call": f"{module}.gelu($0)"}},
    )
    assert reply["code"] == source.replace("ReLU", "GELU").replace("relu", "gelu")


def test_an_import_admits_a_name_that_the_tables_lack(graftd):
    rule = {"match": {"kind": "Output"}, "insert_before": {"call": "torch.future.f($0)"}}
    source = "import torch\ndef forward(x):\n    return x\n"
    assert "imports" in graftd.rewrite(source, rules=[rule], status=400)["diagnostics"][0]["hint"]
    assert "torch.future.f(x)" in edited(graftd, source, {**rule, "imports": "import torch.future"})


def test_an_import_goes_with_its_last_use(graftd):
    source = "from own import drop\n\n\ndef forward(x):\n    return drop(x)\n"
    rule = {"match": {"type": "drop"}, "erase": True}
    assert edited(graftd, source, rule) == "def forward(x):\n    return x\n"
