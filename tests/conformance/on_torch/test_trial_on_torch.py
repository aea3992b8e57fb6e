"""The trial run and the conversion of checkpoints, on PyTorch."""

import pytest
import torch
from safetensors.torch import load_file, save_file

import graft
from support.trials import Project, errors

NET = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, classes=3):
        super().__init__()
        self.conv = nn.Conv2d(3, 4, 3, bias=False)
        self.norm = nn.BatchNorm2d(4)
        self.act = nn.ReLU()
        self.head = nn.Linear(4, classes)

    def forward(self, x):
        return self.head(self.act(self.norm(self.conv(x))).mean((2, 3)))


class Text(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(50, 4)
        self.act = nn.ReLU()

    def forward(self, ids, scale, mask=None):
        return {"hidden": self.act(self.embed(ids) * scale) * mask.unsqueeze(-1)}
"""
TRAIN = """
import torch, net
model = net.Net()
for _ in range(3):
    model(torch.randn(4, 3, 8, 8) * 2 + 1)
torch.save(model.state_dict(), "old.pt")
x = torch.randn(2, 3, 8, 8)
torch.save((x, model.eval()(x)), "sample.pt")
"""
LOAD = """
import torch, net
model = net.Net().eval()
model.load_state_dict(torch.load("new.pt"))
x, y = torch.load("sample.pt")
assert not hasattr(model, "norm")
torch.testing.assert_close(model(x), y)
"""
SWAP = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
MODEL = ["--model", "net:Net()", "--input", "2,3,8,8"]
FUSE = ["--use", "fuse-conv-bn", *MODEL]


@pytest.fixture
def project(graftd, tmp_path):
    project = Project(graftd, tmp_path)
    project.write({"net.py": NET})
    return project


def test_several_models_with_integer_and_named_inputs(project):
    project.write({}, SWAP)
    text = ["--model", "net:Text", "--input", "2,5:int:50", "--input", "4"]
    report = project.rewrite("--write", *MODEL, *text, "--input", "mask=2,5:bool")
    for model in report["trial"]["models"]:
        assert model["differences"]["live edit"] == 0
        assert model["differences"]["original"] > 0
    assert len(report["trial"]["models"]) == 2
    assert "ReLU" not in project.read("net.py")


def test_a_converted_checkpoint_gives_the_old_outputs(project):
    project.python("-c", TRAIN)
    report = project.rewrite("--write", *FUSE, "--convert", "old.pt", "new.pt")
    assert report["trial"]["models"][0]["keys"]["added"] == ["conv.bias"]
    project.python("-c", LOAD)


@pytest.mark.full
def test_a_model_that_the_edit_breaks_is_not_written(project):
    project.write({}, {"match": {"type": "nn.Linear"}, "replace": {"layer": "nn.Linear(5, 3)"}})
    assert errors(project.rewrite("--write", *MODEL, status=1)) == ["model-broken"]
    assert project.read("net.py") == NET


@pytest.mark.full
@pytest.mark.parametrize(
    ("call", "shape"), [("Net(colours=1)", "2,3,8,8"), ("Net()", "2,1,8,8"), ("exit(3)", "1")]
)
def test_a_model_that_never_worked_is_not_blamed_on_the_edit(project, call, shape):
    project.write({}, SWAP)
    report = project.rewrite("--write", "--model", f"net:{call}", "--input", shape, status=2)
    assert errors(report) == ["model-unusable"]
    assert project.read("net.py") == NET


@pytest.mark.full
def test_a_layer_from_a_file_that_was_not_named_remains(project):
    whole = "from torch import nn\nimport net\nmake = lambda: nn.Sequential(net.Net(), nn.ReLU())\n"
    project.write({"whole.py": whole}, SWAP)
    report = project.rewrite("net.py", "--model", "whole:make", "--input", "2,3,8,8", status=1)
    assert errors(report) == ["layers-remain"]
    assert report["trial"]["models"][0]["remaining"] == ["1"]


@pytest.mark.full
def test_a_trial_that_runs_none_of_the_edit_fails(project):
    project.write({}, SWAP)
    report = project.rewrite("--model", "torch.nn:Linear(2, 2)", "--input", "1,2", status=1)
    assert errors(report) == ["edit-not-run"]


@pytest.mark.full
def test_rules_that_claim_to_keep_the_meaning_are_held_to_it(project):
    project.write({}, {"keeps_meaning": "always", "rules": [SWAP]})
    assert errors(project.rewrite(*MODEL, status=1)) == ["outputs-differ"]


@pytest.mark.full
def test_a_training_checkpoint_keeps_its_prefix_and_its_other_entries(project):
    project.python("-c", TRAIN)
    weights = {f"module.{k}": v for k, v in torch.load(project.folder / "old.pt").items()}
    torch.save({"epoch": 7, "model": weights}, project.folder / "old.pt")
    project.rewrite(*FUSE, "--convert", "old.pt", "new.pt")
    new = torch.load(project.folder / "new.pt")
    assert new["epoch"] == 7
    assert list(new["model"]) == [
        f"module.{layer}.{name}" for layer in ("conv", "head") for name in ("weight", "bias")
    ]


@pytest.mark.full
def test_safetensors_are_converted_in_place(project):
    project.python("-c", TRAIN)
    save_file(torch.load(project.folder / "old.pt"), project.folder / "net.safetensors")
    project.rewrite("--write", *FUSE, "--convert", "net.safetensors", "net.safetensors")
    torch.save(load_file(project.folder / "net.safetensors"), project.folder / "new.pt")
    project.python("-c", LOAD)


class LeavesAMark:
    def __reduce__(self):
        return open, ("mark", "w")


@pytest.mark.full
@pytest.mark.parametrize("content", [{"conv.weight": torch.zeros(1)}, {}, {"x": LeavesAMark()}, 3])
def test_a_failed_conversion_leaves_every_file(project, content):
    torch.save(content, project.folder / "old.pt")
    project.write({"new.pt": "earlier"})
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    report = project.rewrite("--write", *FUSE, "--convert", "old.pt", "new.pt", status=2)
    assert errors(report) == ["checkpoint-unusable"]
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


@pytest.mark.full
def test_verify_takes_a_function_of_the_rewritten_module(graftd):
    result = graft.rewrite(NET, SWAP, client=graft.Client(graftd.url))
    report = result.verify(lambda module: module.Net(5), torch.randn(2, 3, 8, 8))
    assert report.models[0].differences["live edit"] == 0
    result.files["model.py"] = result.code.replace("GELU", "SiLU")
    with pytest.raises(graft.TrialError, match="outputs differ"):
        result.verify("model:Net", (2, 3, 8, 8))


GATED = """\
import torch
from torch import nn


class Masked(nn.Module):
    def forward(self, x):
        return (x * x.sigmoid()).masked_fill(x > 1, -1e9)


class OnlyInTraining(nn.Module):
    def forward(self, x):
        return x * x.sigmoid() if self.training else x


class Dropping(nn.Module):
    def forward(self, x):
        return torch.dropout(x * x.sigmoid(), 0.5, self.training)


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("last", torch.zeros(4, 8))

    def forward(self, x):
        change = x - self.last
        self.last = x
        return change * change.sigmoid()
"""


@pytest.mark.parametrize("name", ["Masked", "OnlyInTraining", "Remembering"])
def test_a_change_of_meaning_does_not_hide(project, name):
    rule = {"match": {"pattern": "$x * torch.sigmoid($x)"}, "replace": {"call": "F.relu($x)"}}
    project.write({"net.py": GATED}, {"keeps_meaning": "always", "rules": [rule]})
    report = project.rewrite("--model", f"net:{name}()", "--input", "4,8", status=1)
    assert errors(report) == ["outputs-differ"]


def test_other_random_numbers_in_training_are_no_fault(project):
    drawing = {"call": "F.silu($x) + 0 * torch.rand(1)"}
    rule = {"match": {"pattern": "$x * torch.sigmoid($x)"}, "replace": drawing}
    project.write({"net.py": GATED}, {"keeps_meaning": "always", "rules": [rule]})
    report = project.rewrite("--model", "net:Dropping()", "--input", "4,8")
    assert report["trial"]["passed"]
    assert report["trial"]["models"][0]["differences"]["original"] < 1e-6
