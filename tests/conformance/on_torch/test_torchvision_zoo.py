"""Three edits of all of torchvision, each against the same edit of the live model."""

import importlib

import pytest
import torchvision

from conformance.oracle import torch_peer
from conformance.oracle.subpackages import Subpackages
from conformance.oracle.tables import stale_rows
from conformance.oracle.zoo import EDITS
from support.marks import cases

# The smallest model of each family, the side of its images, and its options.
FAMILIES = {
    "alexnet": ("alexnet", 64, {}),
    "convnext": ("convnext_tiny", 32, {}),
    "densenet": ("densenet121", 32, {}),
    "efficientnet": ("efficientnet_b0", 32, {}),
    "googlenet": ("googlenet", 64, {"init_weights": False}),
    "inception": ("inception_v3", 299, {"init_weights": False}),
    "maxvit": ("maxvit_t", 224, {}),
    "mnasnet": ("mnasnet0_5", 32, {}),
    "mobilenetv2": ("mobilenet_v2", 32, {}),
    "mobilenetv3": ("mobilenet_v3_small", 32, {}),
    "regnet": ("regnet_y_400mf", 32, {}),
    "resnet": ("resnet18", 32, {}),
    "shufflenetv2": ("shufflenet_v2_x0_5", 32, {}),
    "squeezenet": ("squeezenet1_1", 32, {}),
    "swin_transformer": ("swin_v2_t", 32, {}),
    "vgg": ("vgg11_bn", 32, {}),
    "vision_transformer": ("vit_b_32", 64, {"image_size": 64}),
}
QUICK = ("densenet", "mobilenetv3", "regnet", "resnet", "squeezenet")
SCRIPTED_QUICKLY = ("resnet", "squeezenet")


def builder(family):
    name, side, options = FAMILIES[family]

    def build():
        return importlib.import_module("torchvision.models").get_model(name, **options)

    return build, (torch_peer.tensor(2, 3, side, side),)


@pytest.fixture(scope="module")
def zoo(graftd, tmp_path_factory):
    return Subpackages(
        torch_peer, graftd, tmp_path_factory.mktemp("zoo"), "torchvision", ["models", "ops"]
    )


def test_tables_describe_the_installed_torch():
    assert stale_rows("torch") == []


@pytest.mark.full
def test_tables_say_what_torch_does():
    assert stale_rows("torch", "observe.py", ".observed.tsv") == []


def test_every_family_is_listed():
    models = torchvision.models
    builders = map(models.get_model_builder, models.list_models(module=models))
    assert {each.__module__.rpartition(".")[2] for each in builders} == set(FAMILIES)


@pytest.mark.parametrize("family", cases(FAMILIES, QUICK))
def test_edits_are_exact(zoo, family, record_property):
    verdicts = zoo.judge(*builder(family))
    record_property("verdicts", verdicts)
    print(family, verdicts)
    assert set(verdicts.values()) <= {"exact", "unaffected"}
    assert verdicts["tanh"] == "exact"


@pytest.mark.parametrize("edit", EDITS)
def test_sending_the_result_back_changes_nothing(zoo, edit):
    zoo.check_sent_back(edit)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", cases(FAMILIES, SCRIPTED_QUICKLY))
def test_rewritten_models_still_script(zoo, family):
    zoo.check_compiled(*builder(family))


def test_gelu_changes_only_the_lines_of_relu_in_resnet(graftd, zoo):
    source = zoo.sources["torchvision/models/resnet.py"]
    rule = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
    reply = graftd.rewrite(source, filename="resnet.py", rules=[rule])
    assert reply["code"] == source.replace("nn.ReLU(inplace=True)", "nn.GELU()") != source
    assert reply["code"] == zoo.rewritten("gelu").files["torchvision/models/resnet.py"]
    assert reply["diagnostics"] == []
