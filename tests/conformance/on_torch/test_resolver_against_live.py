"""Every layer that a live model builds is one that the resolver lists, with its arguments."""

import collections
import contextlib
import functools
import importlib
import inspect
import sys
from pathlib import Path
from unittest import mock

import pytest
import torch
import torchvision
from torch import nn

from conformance.on_torch.other_models import MODELS, TRANSFORMERS_FILES
from support.marks import cases
from support.resolution import Resolution

PATTERNS = {
    "torchvision": ["models/**/*.py", "ops/**/*.py"],
    "torchaudio": ["models/**/*.py"],
    "transformers": TRANSFORMERS_FILES,
}
WATCHED = (nn.Conv2d, nn.Linear, nn.BatchNorm2d, nn.LayerNorm, nn.ReLU, nn.SiLU, nn.Dropout)
QUICK = ("densenet121", "efficientnet_b0", "lraspp_mobilenet_v3_large", "raft_large")
OPAQUE = {"<data>", "<unknown>", "<external>", "<sequence>"}
SITE_PACKAGES = Path(torch.__file__).parents[1]


@functools.cache
def listed(package):
    """The constructions, by file, line and class."""
    root = Path(importlib.import_module(package).__file__).parent
    paths = sorted(path for pattern in PATTERNS[package] for path in root.glob(pattern))
    found = Resolution({str(path.relative_to(root.parent)): path.read_text() for path in paths})
    sites = collections.defaultdict(list)
    for each in found.constructions:
        if each["call"]:
            path, line, _ = each["call"].rsplit(":", 2)
            sites[path, int(line), each["class"]].append(each)
    return set(found.files), sites


@contextlib.contextmanager
def watching():
    """Gives the file, line, class and arguments of each watched layer that is built."""
    seen = []

    def watcher(cls):
        original = cls.__init__
        signature = inspect.signature(original)

        def init(self, *arguments, **options):
            caller = sys._getframe(1)
            if type(self) is cls:
                given = signature.bind(self, *arguments, **options).arguments
                path = Path(caller.f_code.co_filename).relative_to(SITE_PACKAGES)
                seen.append((str(path), caller.f_lineno, f"torch.nn.{cls.__name__}", given))
            original(self, *arguments, **options)

        return mock.patch.object(cls, "__init__", init)

    with contextlib.ExitStack() as stack:
        for cls in WATCHED:
            stack.enter_context(watcher(cls))
        yield seen


def allows(construction, name, value):
    possible = {
        v for each in construction["arguments"] if each["name"] == name for v in each["value"]
    }
    if not possible:
        return construction["open_unknown"] or construction["open_external"]
    spelled = f"{value:g}" if isinstance(value, float) else repr(value)
    return spelled in possible or bool(possible & OPAQUE)


def check(package, build):
    files, sites = listed(package)
    with watching() as seen:
        build()
    submitted = [each for each in seen if each[0] in files]
    for path, line, cls, given in submitted:
        assert any(
            all(allows(each, name, value) for name, value in given.items() if name != "self")
            for each in sites[path, line, cls]
        ), (path, line, cls, list(given.items())[1:])
    return len(submitted)


def first_of_each_family():
    models = torchvision.models
    names = reversed(models.list_models())
    return sorted({models.get_model_builder(name).__module__: name for name in names}.values())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", cases(first_of_each_family(), QUICK))
def test_a_torchvision_family(monkeypatch, name):
    # Weights are not needed, but RegNet computes its widths with tensors.
    monkeypatch.setattr(torch, "empty", functools.partial(torch.empty, device="meta"))
    monkeypatch.setattr(torch.Tensor, "copy_", lambda self, _: self)
    builder = torchvision.models.get_model_builder(name)
    takes_backbone = "weights_backbone" in inspect.signature(builder).parameters
    options = {"weights_backbone": None} if takes_backbone else {}
    assert check("torchvision", functools.partial(builder, **options)) > 0


@pytest.mark.full
@pytest.mark.parametrize("package", ["torchaudio", "transformers"])
def test_audio_and_language_models(package):
    models = [model for model in MODELS.values() if model.package == package]
    assert sum(check(package, model.build) for model in models) > 100
