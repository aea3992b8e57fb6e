"""The trial run, the conversion of checkpoints and the packs, on MindSpore."""

import pytest

from support.trials import Project, errors

pytestmark = pytest.mark.full

SAVE = """
import mindspore, numpy
from mindcv.models import resnet18
model, random = resnet18(), numpy.random.default_rng(0)
for name, each in model.parameters_and_names():
    if each.ndim == 1:
        each.set_data(mindspore.Tensor(random.uniform(0.5, 1.5, each.shape), each.dtype))
mindspore.save_checkpoint(model, "old.ckpt")
x = random.standard_normal((2, 3, 64, 64), "float32")
numpy.savez("sample", x=x, y=model.set_train(False)(mindspore.Tensor(x)).asnumpy())
"""
COMPARE = """
import mindspore, numpy
from mindcv.models import resnet18
model, sample = resnet18().set_train(False), numpy.load("sample.npz")
assert not any(isinstance(cell, mindspore.nn.BatchNorm2d) for _, cell in model.cells_and_names())
stored = mindspore.load_checkpoint("new.ckpt")
assert mindspore.load_param_into_net(model, stored, strict_load=True) == ([], [])
y = model(mindspore.Tensor(sample["x"])).asnumpy()
print(abs(y - sample["y"]).max() / abs(sample["y"]).max())
"""
TEXT = """\
from mindspore import nn


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(50, 4)
        self.head = nn.SequentialCell(nn.Dense(4, 4), nn.ReLU(), nn.Dropout(p=0.5), nn.Dense(4, 2))

    def construct(self, ids, scale):
        return self.head(self.embed(ids) * scale)
"""
RESNET = ["mindcv/models/resnet.py"]
TRIAL = ["--model", "mindcv.models:resnet18()", "--input", "2,3,64,64"]


@pytest.fixture
def project(graftd, tmp_path):
    return Project(graftd, tmp_path)


def test_fusion_in_mindcv(project):
    project.copy_package("mindcv")
    project.python("-c", SAVE)
    words = [*RESNET, "--use", "fuse-conv-bn"]
    project.rewrite(*words, *TRIAL, "--write", "--convert", "old.ckpt", "new.ckpt")
    share = float(project.python("-c", COMPARE).stdout)
    print(f"the largest difference is {share:.1e} of the largest output")
    assert share < 1e-4
    assert project.rewrite(*words)["files"] == []


@pytest.mark.parametrize("pack", ["groupnorm", "checkpoint-blocks"])
def test_a_pack_equals_its_live_edit(project, pack):
    project.copy_package("mindcv")
    report = project.rewrite(*RESNET, "--use", pack, "--write", *TRIAL)
    assert report["trial"]["models"][0]["differences"]["live edit"] < 1e-6
    assert project.rewrite(*RESNET, "--use", pack)["files"] == []


@pytest.mark.parametrize(
    ("layer", "faults"), [("nn.GELU()", []), ("nn.Dense(3, 4)", ["model-broken"])]
)
def test_integer_and_several_inputs(project, layer, faults):
    project.write({"net.py": TEXT}, {"match": {"type": "nn.ReLU"}, "replace": {"layer": layer}})
    trial = ["--model", "net:Net()", "--input", "2,5:int32:50", "--input", "4"]
    assert errors(project.rewrite("--write", *trial, status=len(faults))) == faults
    assert (project.read("net.py") == TEXT) == bool(faults)
