"""Text detectors and recognisers of mindocr, and speech models of mindaudio."""

import mindspore
from mindspore import ops

from conformance.oracle.imports import named
from conformance.oracle.mindspore_peer import tensor
from conformance.oracle.packages import Library
from conformance.oracle.zoo import Model

LIBRARIES = {
    "mindocr": Library(
        ("mindocr==0.5.0", "addict==2.4.0"),
        ["mindocr/models/**/*.py", "mindocr/utils/misc.py"],
        (
            "mindocr",
            "mindocr.utils",
            "mindocr.models.backbones.layoutxlm.tokenizer",
            "mindocr.models.utils.abinet_layers",
        ),
    ),
    "mindaudio": Library(
        ("mindaudio==0.3.0",), ["mindaudio/models/**/*.py"], ("mindaudio", "mindaudio.models")
    ),
}


def ocr(backbone, neck, head, size=(64, 64)):
    def build():
        config = {"backbone": backbone | {"pretrained": False}, "neck": neck, "head": head}
        return named("mindocr.models.build_model")(config)

    return Model("mindocr", build, lambda: (tensor(2, 3, *size),))


def audio(name, inputs, *arguments, **options):
    return Model(
        "mindaudio", lambda: named(f"mindaudio.models.{name}")(*arguments, **options), inputs
    )


MOBILENET = {
    "name": "det_mobilenet_v3",
    "architecture": "large",
    "alpha": 0.5,
    "out_stages": [5, 8, 14, 20],
    "bottleneck_params": {"se_version": "SqueezeExciteV2", "always_expand": True},
}
CTC = {"name": "CTCHead", "out_channels": 8}

MODELS = {
    "dbnet_pp": ocr(
        {"name": "det_resnet18"},
        {"name": "DBFPN", "out_channels": 16, "use_asf": True},
        {"name": "DBHead", "adaptive": True},
    ),
    "east": ocr(MOBILENET, {"name": "EASTFPN", "out_channels": 128}, {"name": "EASTHead"}),
    "psenet": ocr(
        {"name": "det_resnet18"},
        {"name": "PSEFPN", "out_channels": 16},
        {"name": "PSEHead", "hidden_size": 16, "out_channels": 3},
    ),
    "crnn": ocr({"name": "rec_vgg7"}, {"name": "RNNEncoder", "hidden_size": 8}, CTC, (32, 64)),
    "svtr": ocr(
        {
            "name": "SVTRNet",
            "img_size": [32, 64],
            "depth": [1, 1, 1],
            "mixer": ["Local", "Global", "Conv"],
        },
        {"name": "Img2Seq"},
        CTC,
        (32, 64),
    ),
    "conformer": audio(
        "conformer.ConformerEncoder",
        lambda: (
            tensor(2, 19, 16),
            ops.ones((2, 1, 4), mindspore.float32),
            ops.ones((2, 1, 4), mindspore.float32),
        ),
        16,
        16,
        2,
        16,
        2,
    ),
    "ecapa": audio(
        "ecapatdnn.EcapaTDNN", lambda: (tensor(2, 12, 8),), 8, channels=[16, 16, 16, 16, 48]
    ),
}
