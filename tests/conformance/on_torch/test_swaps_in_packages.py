"""Three swaps of an activation in whole, unmodified packages, against those of a live network."""

import pytest
from torch import nn

from conformance.on_torch.library_models import BLOCKS, LIBRARIES, diffusers, latents
from conformance.on_torch.other_models import ENCODER, WORDS, ByKeyword, images, text
from conformance.oracle import live_edits, torch_peer
from conformance.oracle.imports import named
from conformance.oracle.packages import Library, Packages
from conformance.oracle.zoo import Model

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore")]

SWAPS = [
    {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}},
    {"match": {"type": "F.relu"}, "replace": {"call": "F.gelu($0)"}},
    {"match": {"type": "nn.SiLU"}, "replace": {"layer": "nn.Hardswish()"}},
]
NEW_CLASSES = {nn.ReLU: nn.GELU, nn.SiLU: nn.Hardswish}
REQUIREMENTS = {
    "ultralytics": ("ultralytics==8.4.190", "opencv-python-headless==5.1.0.95"),
    "diffusers": LIBRARIES["diffusers"].requirements,
    "transformers": (),
}


def yolo():
    return named("ultralytics.nn.tasks.DetectionModel")("yolo11n.yaml", verbose=False)


def llama():
    """Its default, "silu", is a class of the package's own."""
    cls = named("transformers.models.llama.modeling_llama.LlamaForCausalLM")
    config = cls.config_class(**ENCODER, **WORDS, intermediate_size=24, hidden_act="swish")
    return ByKeyword(cls(config))


MODELS = {
    "yolo11n": Model("ultralytics", yolo, lambda: (images(64),)),
    "llama": Model("transformers", llama, lambda: (text(),)),
    "unet": diffusers(
        "UNet2DModel",
        latents(timestep=3),
        in_channels=4,
        down_block_types=("AttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "AttnUpBlock2D"),
        **BLOCKS,
    ),
}


@pytest.fixture(autouse=True)
def keep_ultralytics_at_home(monkeypatch, tmp_path):
    """Its import would look for the internet, and write settings into the user's folder."""
    monkeypatch.setenv("YOLO_OFFLINE", "true")
    monkeypatch.setenv("YOLO_AUTOINSTALL", "false")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))


def run_with_live_swaps(network, inputs):
    with live_edits.swapped(
        torch_peer,
        network,
        lambda layer: type(layer) in NEW_CLASSES,
        lambda layer: NEW_CLASSES[type(layer)](),
    ):
        return torch_peer.run(network, inputs)


@pytest.mark.parametrize("name", MODELS)
def test_the_swaps_are_exact_and_final(graftd, tmp_path, name):
    model = MODELS[name]
    library = Library(REQUIREMENTS[model.package], [f"{model.package}/**/*.py"])
    zoo = Packages(torch_peer, graftd, tmp_path, library)
    edited = graftd.rewrite(zoo.sources, rules=SWAPS)["files"]
    with zoo.unedited:
        original = torch_peer.prepared(model.build)
        expected = run_with_live_swaps(original, model.inputs())
        assert not torch_peer.same(torch_peer.run(original, model.inputs()), expected)
    with zoo.imports_of(edited, tmp_path / "edited"):
        network = model.build()
        torch_peer.load_by_path(network, original)
        assert torch_peer.same(torch_peer.run(network, model.inputs()), expected)
    assert graftd.rewrite(zoo.sources | edited, rules=SWAPS)["diff"] == ""
