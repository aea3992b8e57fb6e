"""The packs that change layers, on real models, from the command line."""

import sys

import huggingface_hub
import pytest

from conformance.oracle.packages import install
from support.trials import Project

pytestmark = pytest.mark.full

# Trained statistics differ from channel to channel, and from those that a batch norm starts with.
SAVE = """
import torch, {module}
torch.manual_seed(0)
model, x = {module}.{call}, torch.randn(4, 3, 64, 64)
if {weights!r}:
    import safetensors.torch
    model.load_state_dict(safetensors.torch.load_file({weights!r}))
else:
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            torch.nn.init.uniform_(layer.weight, 0.5, 1.5)
            torch.nn.init.normal_(layer.bias, 0, 0.2)
    model(torch.randn(16, 3, 64, 64))
    torch.save(model.state_dict(), "old.pt")
y = model.eval()(x)
torch.save((x, y[0] if isinstance(y, tuple) else y), "sample.pt")
"""
COMPARE = """
import torch, {module}
model = {module}.{call}.eval()
model.load_state_dict(torch.load("new.pt"), strict=True)
assert not any(isinstance(layer, torch.nn.BatchNorm2d) for layer in model.modules())
x, wanted = torch.load("sample.pt")
y = model(x)
difference = (y[0] if isinstance(y, tuple) else y) - wanted
print(float(difference.detach().abs().max() / wanted.detach().abs().max()))
"""
QUANTISE = """
import torch, torchvision
from torch.ao import quantization
torch.manual_seed(0)
model = torchvision.models.{call}
model.qconfig = quantization.get_default_qat_qconfig(torch.backends.quantized.engine)
quantization.prepare_qat(model.train(), inplace=True)
x = torch.randn(8, 3, 64, 64)
for _ in range(3):
    model(x).square().mean().backward()
wanted = model.eval()(x)
quantised = quantization.convert(model)
assert not any(type(layer) in (torch.nn.Conv2d, torch.nn.Linear) for layer in quantised.modules())
y = quantised(x)
assert y.dtype == wanted.dtype and y.shape == wanted.shape and y.isfinite().all()
"""
RESNET = ["torchvision/models/resnet.py"]
MOBILENET = ["torchvision/models/mobilenetv2.py"]


@pytest.fixture
def project(graftd, tmp_path):
    return Project(graftd, tmp_path)


def trial(module, call):
    return ["--model", f"{module}:{call}", "--input", "2,3,64,64"]


def check_fusion(project, paths, module, call, weights="", status=0):
    project.python("-c", SAVE.format(module=module, call=call, weights=weights))
    words = [*paths, "--use", "fuse-conv-bn", *trial(module, call)]
    report = project.rewrite(
        *words, "--write", "--convert", weights or "old.pt", "new.pt", status=status
    )
    assert report["trial"]["passed"]
    share = float(project.python("-c", COMPARE.format(module=module, call=call)).stdout)
    print(f"{call}: the largest difference is {share:.1e} of the largest output")
    assert share < 1e-4
    assert project.rewrite(*paths, "--use", "fuse-conv-bn", status=status)["files"] == []


@pytest.mark.parametrize(
    ("paths", "call"),
    [(RESNET, "resnet18()"), ([*MOBILENET, "torchvision/ops/misc.py"], "mobilenet_v2()")],
)
def test_fusion_in_torchvision(project, paths, call):
    project.copy_package("torchvision")
    check_fusion(project, paths, "torchvision.models", call)


def test_fusion_of_trained_weights(project):
    project.copy_package("torchvision")
    weights = huggingface_hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    check_fusion(project, RESNET, "torchvision.models", "resnet18()", weights)


def test_fusion_in_yolo(project):
    install("ultralytics==8.4.190", "opencv-python-headless==5.0.0.93")
    project.copy_package("ultralytics")
    project.variables["PYTHONPATH"] += f":{sys.path[-1]}"
    project.variables |= {"YOLO_OFFLINE": "true", "YOLO_VERBOSE": "false"}
    project.variables["YOLO_CONFIG_DIR"] = str(project.folder)
    # It builds some layers by names from a YAML file, which the rewrite reports as undecided.
    call = 'DetectionModel("yolo11n.yaml")'
    check_fusion(project, ["ultralytics/nn"], "ultralytics.nn.tasks", call, status=1)


@pytest.mark.parametrize(("paths", "call"), [(RESNET, "resnet18()"), (MOBILENET, "mobilenet_v2()")])
def test_quantisation_aware_training(project, paths, call):
    project.copy_package("torchvision")
    before = project.python("-c", QUANTISE.format(call=call), status=1)
    assert "Could not run 'quantized::" in before.stderr
    report = project.rewrite(*paths, "--use", "qat", "--write", *trial("torchvision.models", call))
    assert report["trial"]["models"][0]["differences"]["original"] == 0
    project.python("-c", QUANTISE.format(call=call))
    assert project.rewrite(*paths, "--use", "qat")["files"] == []


@pytest.mark.parametrize(
    ("pack", "file", "call"),
    [
        ("groupnorm", "resnet.py", "resnet18()"),
        ("checkpoint-blocks", "resnet.py", "resnet18()"),
        ("checkpoint-blocks", "mobilenetv2.py", "mobilenet_v2()"),
        ("rmsnorm", "vision_transformer.py", "VisionTransformer(64, 16, 2, 2, 16, 32)"),
    ],
)
def test_a_pack_equals_its_live_edit(project, pack, file, call):
    project.copy_package("torchvision")
    path = f"torchvision/models/{file}"
    report = project.rewrite(path, "--use", pack, "--write", *trial("torchvision.models", call))
    assert report["trial"]["models"][0]["differences"]["live edit"] < 1e-6
    assert project.rewrite(path, "--use", pack)["files"] == []
