"""The pack `torch-deprecations` on three old releases, beside TorchFix, and on torchvision."""

import json
import os
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import torchvision

from conformance.oracle.packages import install
from support.loading import write_files

RULES = [{"use": "torch-deprecations"}]
# All of TorchFix's default fixes but two, which mend a typo and restyle an import.
CODES = "TOR001,TOR003,TOR004,TOR101,TOR102,TOR103,TOR104,TOR105,TOR201"
DEPRECATED = re.compile("is deprecated|are deprecated|use_reentrant|torch.meshgrid")

# Each leaves a `result`. The package `open_clip` imports libraries that its layers do not need.
USES = {
    "lpips==0.1.4": """
sys.modules["scipy"] = sys.modules["scipy.ndimage"] = unittest.mock.Mock()
import lpips
result = lpips.LPIPS(pnet_rand=True, verbose=False)(*torch.rand(2, 1, 3, 64, 64))
""",
    "open-clip-torch==2.20.0": """
sys.modules["open_clip"] = importlib.util.module_from_spec(importlib.util.find_spec("open_clip"))
from open_clip.transformer import Transformer
from training.precision import get_autocast
model = Transformer(16, 2, 2)
model.grad_checkpointing = True
with get_autocast("amp_bf16")():
    result = model(torch.rand(5, 2, 16, requires_grad=True))
""",
    "timm==0.6.13": """
import timm, timm.utils
timm.utils.NativeScaler()
swin = timm.models.swin_transformer.SwinTransformer
model = swin(56, embed_dim=8, depths=(1, 1), num_heads=(1, 1))
model.set_grad_checkpointing()
result = model(torch.rand(1, 3, 56, 56))
""",
}
RUNNER = """
import importlib.util, json, sys, unittest.mock, warnings
import torch, torchvision
torch.manual_seed(0)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    exec(sys.argv[1])
print(json.dumps([result.flatten().tolist(), [str(each.message) for each in caught]]))
"""


def installed(*requirements):
    """Its folder, which stays off the path: other tests import another release of timm."""
    install(*requirements)
    return Path(sys.path.pop())


def python(*arguments, path):
    environment = os.environ | {"PYTHONPATH": str(path)}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def fixes_of_torchfix(paths):
    """The files that it would change, and the number of lines."""
    torchfix = installed("torchfix==0.7.0", "libcst==1.5.1", "flake8==7.1.1")
    diff = python("-m", "torchfix", "-j1", "--select", CODES, *paths, path=torchfix)
    return re.findall(r"(?m)^\+\+\+ (\S+)", diff), len(re.findall(r"(?m)^-(?!--)", diff))


def use(code, folder):
    result, messages = json.loads(python("-c", RUNNER, code, path=folder).splitlines()[-1])
    # TorchScript as a whole is deprecated, and has no successor that a rule could name.
    return result, [each for each in messages if DEPRECATED.search(each) and "jit" not in each]


@pytest.mark.full
@pytest.mark.parametrize("release", USES)
def test_it_fixes_what_torchfix_does_and_ends_the_warnings(
    release, graftd, tmp_path, record_property
):
    old = installed(release)
    sources = {str(path.relative_to(old)): path.read_text() for path in old.rglob("*.py")}
    reply = graftd.rewrite(sources, rules=RULES)
    new = shutil.copytree(old, tmp_path / "new", ignore=shutil.ignore_patterns("__pycache__"))
    write_files(new, reply["files"])

    flagged, lines = fixes_of_torchfix([old])
    record_property("TorchFix, Graft", (lines, reply["rules"][0]["matches"]))
    assert lines > 0
    paths = {Path(each).relative_to(old) for each in flagged} | set(map(Path, reply["files"]))
    assert fixes_of_torchfix([new / path for path in paths]) == ([], 0)

    expected, warned = use(USES[release], old)
    assert warned
    assert use(USES[release], new) == (expected, [])


def advised_weights(builder, argument):
    """What torchvision's own warning says that `argument=True` stands for, or None."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The parameter")
        warnings.filterwarnings("error", "Arguments other than a weight enum")
        with pytest.raises((UserWarning, ValueError)) as raised:
            builder(**{argument: True})
    advice = re.search(r"equivalent to passing `\w+=\w+\.(\w+)`", str(raised.value))
    return advice and advice[1]


def test_pretrained_becomes_the_weights_that_torchvision_advises(graftd):
    calls = {}
    for package in ("", ".detection", ".segmentation", ".video"):
        module = sys.modules[f"torchvision.models{package}"]
        for name in torchvision.models.list_models(module):
            has_backbone = package in (".detection", ".segmentation")
            for argument in ("pretrained", "pretrained_backbone")[: 1 + has_backbone]:
                weights = advised_weights(getattr(module, name), argument)
                start, new = f"{module.__name__}.{name}(", argument.replace("pretrained", "weights")
                if weights:
                    calls[f"{start}{argument}=True)"] = f'{start}{new}="{weights}")'
    assert len(calls) > 100
    reply = graftd.rewrite("\n".join(["import torchvision", *calls, ""]), rules=RULES)
    assert reply["code"].splitlines()[1:] == list(calls.values())
