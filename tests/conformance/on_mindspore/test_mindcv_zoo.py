"""Three edits of all of mindcv, each against the same edit of the live model."""

import importlib

import mindcv
import pytest

from conformance.oracle import mindspore_peer
from conformance.oracle.subpackages import Subpackages
from conformance.oracle.tables import stale_rows
from conformance.oracle.zoo import EDITS
from support.marks import cases

# The smallest model of each family, and the smallest side of image that it is known to take.
FAMILIES = {
    "bit": ("BiT_resnet50", 64),
    "cait": ("cait_xxs24_224", 224),
    "cmt": ("cmt_tiny", 160),
    "coat": ("coat_lite_tiny", 224),
    "convit": ("convit_tiny", 224),
    "convnext": ("convnextv2_atto", 64),
    "crossvit": ("crossvit_9", 64),
    "densenet": ("densenet121", 64),
    "dpn": ("dpn92", 64),
    "edgenext": ("edgenext_xx_small", 64),
    "efficientnet": ("efficientnet_b0", 64),
    "ghostnet": ("ghostnet_050", 64),
    "googlenet": ("googlenet", 64),
    "hrnet": ("hrnet_w32", 64),
    "inceptionv3": ("inception_v3", 299),
    "inceptionv4": ("inception_v4", 224),
    "mae": ("mae_b_16_224_finetune", 224),
    "mixnet": ("mixnet_s", 64),
    "mlpmixer": ("mlp_mixer_s_p32", 224),
    "mnasnet": ("mnasnet_050", 64),
    "mobilenetv1": ("mobilenet_v1_025", 64),
    "mobilenetv2": ("mobilenet_v2_035_96", 64),
    "mobilenetv3": ("mobilenet_v3_small_075", 64),
    "mobilevit": ("mobilevit_xx_small", 64),
    "nasnet": ("nasnet_a_4x1056", 64),
    "pit": ("pit_ti", 224),
    "pnasnet": ("pnasnet", 64),
    "poolformer": ("poolformer_s12", 64),
    "pvtv2": ("pvt_v2_b0", 64),
    "regnet": ("regnet_y_200mf", 64),
    "repmlp": ("repmlp_t224", 224),
    "repvgg": ("repvgg_a0", 64),
    "res2net": ("res2net50", 64),
    "resnest": ("resnest14", 64),
    "resnet": ("resnet18", 64),
    "resnetv2": ("resnetv2_50", 64),
    "senet": ("seresnet18", 64),
    "shufflenetv1": ("shufflenet_v1_g3_05", 64),
    "shufflenetv2": ("shufflenet_v2_x0_5", 64),
    "sknet": ("skresnet18", 64),
    "squeezenet": ("squeezenet1_1", 64),
    "swintransformer": ("swin_tiny", 224),
    "swintransformerv2": ("swinv2_tiny_window8", 256),
    "vgg": ("vgg11", 224),
    "visformer": ("visformer_tiny", 224),
    "vit": ("vit_b_32_224", 224),
    "xception": ("xception", 64),
    "xcit": ("xcit_tiny_12_p16_224", 224),
}
# On this MindSpore they raise before any edit.
BROKEN = {"halonet", "pvt", "rexnet", "volo"}
QUICK = ("mobilenetv3", "resnet", "squeezenet")
IN_GRAPH_MODE = ("squeezenet", "resnet", "mobilenetv2", "googlenet", "sknet")


def builder(family):
    name, side = FAMILIES[family]

    def build():
        return importlib.import_module("mindcv.models").create_model(name)

    return build, (mindspore_peer.tensor(2 if side == 64 else 1, 3, side, side),)


@pytest.fixture(scope="module")
def zoo(graftd, tmp_path_factory):
    return Subpackages(mindspore_peer, graftd, tmp_path_factory.mktemp("zoo"), "mindcv", ["models"])


def test_tables_describe_the_installed_mindspore():
    assert stale_rows("mindspore") == []


@pytest.mark.full
def test_tables_say_what_mindspore_does():
    assert stale_rows("mindspore", "observe.py", ".observed.tsv") == []


def test_every_family_is_listed():
    assert set(mindcv.list_modules()) == set(FAMILIES) | BROKEN


@pytest.mark.parametrize("family", cases(FAMILIES, QUICK))
def test_edits_are_exact(zoo, family, record_property):
    verdicts = zoo.judge(*builder(family))
    record_property("verdicts", verdicts)
    print(family, verdicts)
    assert set(verdicts.values()) <= {"exact", "unaffected"}
    assert "exact" in verdicts.values()


@pytest.mark.parametrize("edit", EDITS)
def test_sending_the_result_back_changes_nothing(zoo, edit):
    zoo.check_sent_back(edit)


@pytest.mark.parametrize("family", cases(IN_GRAPH_MODE, IN_GRAPH_MODE[:1]))
def test_rewritten_models_still_run_in_graph_mode(zoo, family):
    zoo.check_compiled(*builder(family))


def test_gelu_changes_only_the_lines_of_relu_in_resnet(graftd, zoo):
    source = zoo.sources["mindcv/models/resnet.py"]
    rule = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
    reply = graftd.rewrite(source, filename="resnet.py", rules=[rule])
    assert reply["code"] == source.replace("nn.ReLU()", "nn.GELU()") != source
    assert reply["code"] == zoo.rewritten("gelu").files["mindcv/models/resnet.py"]
    (unsent,) = reply["diagnostics"]
    assert unsent["code"] == "built-elsewhere"
    assert "GlobalAvgPooling" in unsent["message"]
