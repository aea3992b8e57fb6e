"""The client on real torchvision and real networks."""

import copy
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torchvision
from torch import nn

import graft
from support import ROOT, notebooks
from support.guides import Reader, check_output, readme_jobs

SWAP = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
SWAP_TOML = '[[tool.graft.rules]]\nmatch.type = "nn.ReLU"\nreplace.layer = "nn.GELU()"\n'

COUNT_LAYERS = """
import os, torchvision
assert torchvision.__file__.startswith(os.getcwd())
for name in ("resnet18", "squeezenet1_0", "mobilenet_v3_small"):
    kinds = [type(each).__name__ for each in torchvision.models.get_model(name).modules()]
    print(kinds.count("ReLU"), kinds.count("GELU") > 0)
"""


def test_check_write_check_in_a_copy_of_torchvision(graftd, tmp_path):
    installed = Path(torchvision.__file__).parent
    for folder in installed.parent.glob("torchvision*"):
        if folder.is_dir():
            shutil.copytree(folder, tmp_path / folder.name)
    (tmp_path / "pyproject.toml").write_text(SWAP_TOML)

    def python(*words):
        environment = {**os.environ, "GRAFT_URL": graftd.url, "PYTHONPATH": str(ROOT / "client")}
        command = [sys.executable, *words]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    runs = [python("-m", "graft", "rewrite", mode) for mode in ("--check", "--write", "--check")]
    assert [run.returncode for run in runs] == [1, 0, 0], [run.stderr for run in runs]
    assert "would rewrite torchvision/models/resnet.py" in runs[0].stderr
    counted = python("-c", COUNT_LAYERS)
    assert counted.stdout == "0 True\n" * 3, counted.stderr


def swapped_by_hand(network):
    network = copy.deepcopy(network)
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.ReLU:
                setattr(parent, name, nn.GELU())
    return network


@pytest.mark.filterwarnings("ignore::graft.GraftWarning")
@pytest.mark.parametrize(
    "name", ["mobilenet_v3_small", pytest.param("resnet18", marks=pytest.mark.full)]
)
def test_apply_edits_a_live_network_and_leaves_it_as_it_was(graftd, name):
    network = torchvision.models.get_model(name)
    edited = graft.rewrite(network, SWAP, client=graft.Client(graftd.url)).apply()
    images = torch.randn(2, 3, 32, 32)

    def output(model):
        torch.manual_seed(0)
        return model(images)

    assert torch.equal(output(edited), output(swapped_by_hand(network)))
    assert not torch.equal(output(edited), output(network))
    assert {id(each) for each in edited.parameters()} == {id(each) for each in network.parameters()}


@pytest.mark.filterwarnings("ignore::graft.GraftWarning")
def test_an_edited_network_is_loaded_where_its_classes_were_never_made(
    graftd, tmp_path, monkeypatch
):
    network, x = Gated(), torch.randn(1, 2, 3, 3)
    rule = {"match": {"type": "operator.mul"}, "replace": {"call": "$0 + $1"}}
    edited = graft.rewrite(network, rule, client=graft.Client(graftd.url)).apply()
    assert type(copy.deepcopy(edited)) is type(edited)
    torch.save(edited, tmp_path / "net.pt")
    monkeypatch.setattr("graft.opt._copies", {})
    loaded = torch.load(tmp_path / "net.pt", weights_only=False)
    assert type(loaded) is not type(edited)
    assert torch.equal(loaded(x), network.gate._scale(x) + x)


@pytest.mark.parametrize("name", ["guide-notebook.md", "guide-ci.md"])
def test_what_needs_torch_in_a_guide(name, graftd, tmp_path):
    Reader(graftd, tmp_path).follow(name, with_torch=True)


def test_what_needs_torch_in_the_readme(graftd, tmp_path):
    reader = Reader(graftd, tmp_path)
    (reader.folder / "examples").symlink_to(ROOT / "examples")
    for job in readme_jobs(with_torch=True):
        check_output(job, reader.run_shell(job.text.replace("deploy/graft", "graft")))


def test_the_example_notebook(graftd, tmp_path):
    outputs = notebooks.run_example("rewriting_models.ipynb", graftd, tmp_path)
    page = notebooks.shown(outputs, "text/html")
    assert "activation=nn.GELU" in page
    assert "data:image/svg+xml" in page
    (error,) = (each for each in outputs if each.output_type == "error")
    assert "the target device has no dropout" in error.evalue


class Gated(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = torchvision.ops.SqueezeExcitation(2, 1)

    def forward(self, x):
        return self.gate(x)


def test_apply_edits_a_call_in_a_part_from_another_module(graftd):
    network, x = Gated(), torch.randn(1, 2, 3, 3)
    rule = {"match": {"type": "operator.mul"}, "replace": {"call": "$0 + $1"}}
    edited = graft.rewrite(network, rule, client=graft.Client(graftd.url)).apply()
    assert torch.equal(edited(x), network.gate._scale(x) + x)
