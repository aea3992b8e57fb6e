"""Style `flat` and the graphs on all of torchvision, and `opt` on each way to build a layer."""

import sys
from contextlib import ExitStack

import pytest
import torch
import torchvision

from conformance.on_torch.test_torchvision_zoo import FAMILIES, builder
from conformance.oracle import styles, torch_peer
from conformance.oracle.forms import ACTIONS, FORMS
from conformance.oracle.subpackages import Subpackages
from conformance.oracle.zoo import EDITS, edited_live, rules_for
from support.flatness import running_rewritten
from support.marks import cases

pytestmark = pytest.mark.filterwarnings("ignore")

QUICK = ("shufflenetv2", "swin_transformer")
COMPILED_FORMS = ("attributes", "sequential")


@pytest.fixture(scope="module")
def zoo(graftd):
    return Subpackages(torch_peer, graftd, None, "torchvision", ["models", "ops"])


@pytest.fixture(scope="module")
def flat(zoo):
    return styles.flattened_zoo(zoo)


def test_every_file_is_flattened(zoo, flat):
    styles.check_flat_files(zoo, flat)


def test_every_entry_has_its_graph(zoo):
    styles.check_zoo_graphs(zoo)


@pytest.mark.parametrize("family", cases(FAMILIES, QUICK))
def test_flat_model_gives_the_same_output(flat, tmp_path, family):
    styles.check_flat_model(torch_peer, flat, tmp_path, *builder(family), compiles=True)


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("form", cases(FORMS, COMPILED_FORMS))
def test_opt_equals_the_live_edit(graftd, tmp_path, form, action):
    styles.check_opt(torch_peer, graftd, tmp_path, form, action, compiles=form in COMPILED_FORMS)


SMALL = {"min_size": 64, "max_size": 64, "num_classes": 3}
DETECTORS = {
    "fasterrcnn_mobilenet_v3_large_320_fpn": {**SMALL, "box_score_thresh": 0},
    "maskrcnn_resnet50_fpn": {**SMALL, "box_detections_per_img": 2, "rpn_post_nms_top_n_test": 8},
    "retinanet_resnet50_fpn": {**SMALL, "score_thresh": 0},
    "fcos_resnet50_fpn": {**SMALL, "score_thresh": 0},
    "ssdlite320_mobilenet_v3_large": {"num_classes": 3},
}


@pytest.mark.full
@pytest.mark.parametrize("name", DETECTORS)
def test_flat_detector_gives_the_same_output_and_scripts(flat, tmp_path, name):
    network = torchvision.models.get_model(name, weights_backbone=None, **DETECTORS[name])
    inputs = ([torch_peer.tensor(3, 64, 64)],)
    expected = torch_peer.run(network, inputs, training=False)
    with running_rewritten(flat, tmp_path, "forward"), torch.no_grad():
        assert torch_peer.same(torch_peer.run(network, inputs, training=False), expected)
        assert torch_peer.close(torch_peer.flatten(torch.jit.script(network)(*inputs)), expected)


@pytest.mark.parametrize("idiom", styles.IDIOMS)
def test_flat_idiom_still_compiles(graftd, tmp_path, idiom):
    styles.check_idiom(torch_peer, graftd, tmp_path, idiom)


@pytest.mark.full
def test_opt_over_the_whole_package(zoo, tmp_path):
    options = {
        "style": "opt",
        "rules": [rule for edit in EDITS for rule in rules_for(torch_peer, edit)],
    }
    reply = zoo.server.rewrite(zoo.sources, **options)
    files = {**zoo.sources, **reply["files"]}
    assert not zoo.server.rewrite(files, **options)["changed"]
    with zoo.imports_of(reply["files"], tmp_path):
        for family in (
            "googlenet",
            "mobilenetv3",
            "regnet",
            "swin_transformer",
            "vision_transformer",
        ):
            build, inputs = builder(family)
            original = torch_peer.prepared(build)
            cls = type(original)
            network = getattr(sys.modules[cls.__module__], cls.__name__ + "Opt")(original)
            with ExitStack() as stack:
                for edit in EDITS:
                    stack.enter_context(edited_live(torch_peer, original, edit))
                expected = torch_peer.run(original, inputs)
            assert torch_peer.same(torch_peer.run(network, inputs), expected), family
