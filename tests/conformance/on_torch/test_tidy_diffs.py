"""Files that ruff's linter and formatter accept are still accepted after `graft rewrite`."""

import importlib.util
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.oracle.packages import install
from support import ROOT

# Both projects wrap at 120 columns, and neither wheel holds its settings.
SETTINGS = '[tool.ruff]\nline-length = 120\nlint.select = ["F", "I", "E501"]\n'
RULES = {
    "replace": [
        {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU(approximate='tanh')"}},
    ],
    "replace-with-arguments": [
        {
            "match": {"type": "nn.BatchNorm2d"},
            "replace": {"layer": "nn.GroupNorm(1, $layer.num_features, eps=$layer.eps)"},
        },
    ],
    "wrap": [
        {
            "match": {"type": ["nn.Linear", "nn.Conv2d"]},
            "replace": {"layer": "Quantised($layer, bits=8)"},
            "imports": ["from quantisation.layers import Quantised"],
        },
    ],
    "insert-layer": [
        {
            "match": {"type": "nn.Conv2d"},
            "insert_after": {"layer": "Observer()"},
            "imports": ["from quantisation.layers import Observer"],
        },
    ],
    "insert-call": [
        {
            "match": {"type": "nn.Linear"},
            "insert_before": {"call": "torch.nan_to_num($0, nan=0.0)"},
        },
    ],
    "erase": [{"match": {"type": ["nn.Dropout", "F.dropout", "StochasticDepth"]}, "erase": True}],
    "set-args": [
        {"match": {"type": "nn.Conv2d"}, "set_args": {"padding_mode": "'reflect'"}},
        {"match": {"type": "F.interpolate"}, "set_args": {"antialias": False}},
    ],
    "calls": [
        {"match": {"type": "F.relu"}, "replace": {"call": "$0 * torch.sigmoid($0)"}},
        {"match": {"type": "torch.cat"}, "replace": {"call": "torch.concatenate($args)"}},
        {"match": {"type": ".view"}, "replace": {"call": "$0.contiguous().reshape($args)"}},
        {
            "match": {"type": "torch.flatten"},
            "insert_after": {"call": "math.sqrt(2) * $0"},
            "imports": ["import math"],
        },
    ],
    "checkpoint": [
        {
            "match": {"type": ["BasicBlock", "Bottleneck", "Block", "InvertedResidual"]},
            "replace": {"call": "checkpoint($callee, $args, use_reentrant=False)"},
            "imports": ["from torch.utils.checkpoint import checkpoint"],
        },
    ],
}
FEW = [f"torchvision/models/{name}.py" for name in ("resnet", "googlenet", "mobilenetv2", "vgg")]


@pytest.fixture(scope="module")
def ruff():
    provide = [ROOT / "tests/environments/provide", "tools"]
    program = Path(subprocess.check_output(provide, text=True).strip()) / "bin/ruff"

    def run(folder, *words):
        command = [program, *words, "--no-cache"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    return run


def faults(ruff, folder, paths):
    """What the linter and the formatter say, each by file."""
    linted = {}
    for found in json.loads(ruff(folder, "check", "--output-format", "json", *paths)):
        linted.setdefault(os.path.relpath(found["filename"], folder), []).append(
            f"{found['location']['row']}: {found['code']} {found['message']}"
        )
    diffs = ("\n" + ruff(folder, "format", "--diff", *paths)).split("\n--- ")[1:]
    return {("check", path): "\n".join(lines) for path, lines in linted.items()} | {
        ("format", diff.partition("\n")[0]): diff for diff in diffs
    }


def copy_of(package, folder):
    if package == "timm":
        install("timm==1.0.32")
    installed = Path(importlib.util.find_spec(package).origin).parent
    shutil.copytree(installed, folder / package, ignore=shutil.ignore_patterns("*.so", "*.pyc"))
    (folder / "pyproject.toml").write_text(SETTINGS)


def assert_still_accepted(ruff, graftd, folder, paths, rules):
    before = faults(ruff, folder, paths)
    (folder / "rules.json").write_text(json.dumps(rules))
    words = ["rewrite", "--rules", "rules.json", "--write", "--format", "json", *paths]
    done = subprocess.run(
        [sys.executable, "-m", "graft", *words],
        cwd=folder,
        env={**os.environ, "GRAFT_URL": graftd.url, "PYTHONPATH": str(ROOT / "client")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode in (0, 1), done.stdout[-2000:] + done.stderr
    changed = [each["file"] for each in json.loads(done.stdout)["files"]]
    judged = {(tool, path) for tool in ("check", "format") for path in changed} - before.keys()
    broken = {key: text for key, text in faults(ruff, folder, changed).items() if key in judged}
    print(f"{len(changed)} files changed; {len(judged) - len(broken)} of {len(judged)} hold")
    assert judged
    assert not broken, "\n".join(f"{key}\n{text}" for key, text in broken.items())


def mend(ruff, folder, paths):
    """Many files do not pass as they are, and those would be judged by nothing."""
    ruff(folder, "check", "--select", "I,F401", "--fix", "--exclude", "__init__.py", *paths)
    ruff(folder, "format", *paths)


@pytest.mark.parametrize("action", ["replace-with-arguments", "wrap", "erase", "calls"])
def test_a_few_files_of_torchvision(ruff, graftd, tmp_path, action):
    copy_of("torchvision", tmp_path)
    mend(ruff, tmp_path, FEW)
    assert_still_accepted(ruff, graftd, tmp_path, FEW, RULES[action])


WHOLE = list(itertools.product(["torchvision", "timm"], ["released", "mended"], RULES))
# As released, none of the files that this changes passes ruff, so nothing could be judged.
WHOLE.remove(("timm", "released", "checkpoint"))


@pytest.mark.full
@pytest.mark.parametrize(("package", "state", "action"), WHOLE)
def test_whole_packages(ruff, graftd, tmp_path, package, state, action):
    copy_of(package, tmp_path)
    if state == "mended":
        mend(ruff, tmp_path, [package])
    assert_still_accepted(ruff, graftd, tmp_path, [package], RULES[action])
