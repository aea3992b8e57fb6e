"""timm, sent whole and unmodified, against the same edit of the live network."""

import importlib
import re

import pytest
import torch
from torch import nn

from conformance.oracle import live_edits, torch_peer
from conformance.oracle.imports import Imports
from conformance.oracle.packages import Library, Packages

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore")]

TIMM = Library(("timm==1.0.32",), ["timm/**/*.py"])
GROUP_NORM = {
    "match": {"type": "nn.BatchNorm2d"},
    "replace": {"layer": "nn.GroupNorm(1, $layer.num_features)"},
}
TANH = {"match": {"type": "nn.Conv2d"}, "insert_after": {"call": "torch.tanh($0)"}}
MISSES = {"emo_1m": ("shared-site", "emo.py")}
SMALL = re.compile(r"atto|nano|tiny|xx?s|small|mini|_b0|_s0|_t0|_050|1[048]t?$|_[st]$")


def smallest_of_each_family(timm):
    for family in timm.list_modules():
        names = timm.list_models(module=family)
        if names:
            yield min(names, key=lambda name: (not SMALL.search(name), len(name)))


def is_plain_norm(layer):
    return type(layer) is nn.BatchNorm2d


def has_plain_norm(timm, name):
    with torch.device("meta"), torch_peer.without_initialisation():
        return any(map(is_plain_norm, timm.create_model(name).modules()))


def group_norm(layer):
    return nn.GroupNorm(1, layer.num_features)


def gives_the_live_edit(name, unedited: Imports, edited: Imports):
    with unedited:
        original = torch_peer.prepared(lambda: importlib.import_module("timm").create_model(name))
        inputs = (torch_peer.tensor(2, *original.pretrained_cfg["input_size"]),)
        with live_edits.swapped(torch_peer, original, is_plain_norm, group_norm):
            expected = torch_peer.run(original, inputs)
            weights = original.state_dict()
    with edited:
        network = importlib.import_module("timm").create_model(name)
        if list(network.state_dict()) != list(weights):
            return False
        network.load_state_dict(weights)
        return torch_peer.same(torch_peer.run(network, inputs), expected)


def test_group_norm_in_each_family_of_timm(graftd, tmp_path):
    zoo = Packages(torch_peer, graftd, tmp_path, TIMM)
    reply = graftd.rewrite(zoo.sources, rules=[GROUP_NORM])
    edited = zoo.imports_of(reply["files"], tmp_path / "edited")
    with zoo.unedited:
        timm = importlib.import_module("timm")
        names = [name for name in smallest_of_each_family(timm) if has_plain_norm(timm, name)]
    misses = [name for name in names if not gives_the_live_edit(name, zoo.unedited, edited)]
    print(f"{len(names) - len(misses)} of {len(names)} are exact; not {misses}")
    assert len(names) >= 30
    assert misses == list(MISSES)
    assert len(misses) <= 0.05 * len(names)
    warned = {
        (each["code"], site["file"].rpartition("/")[2])
        for each in reply["diagnostics"]
        for site in each.get("sites", [each])
    }
    assert set(MISSES.values()) <= warned


@pytest.mark.parametrize("rule", [GROUP_NORM, TANH], ids=["group_norm", "tanh"])
def test_timm_sent_back_does_not_change(graftd, tmp_path, rule):
    sources = Packages(torch_peer, graftd, tmp_path, TIMM).sources
    edited = graftd.rewrite(sources, rules=[rule])["files"]
    assert len(edited) > 50
    assert graftd.rewrite(sources | edited, rules=[rule])["diff"] == ""


RMS_NORM = {
    "match": {"type": "nn.LayerNorm", "subclasses": True},
    "replace": {"layer": "nn.RMSNorm($layer.normalized_shape)"},
}


def fault_in_building(timm, name):
    try:
        with torch.device("meta"):
            return None, timm.create_model(name)
    except Exception as error:
        return repr(error), None


def test_each_family_of_timm_still_builds_with_rms_norm(graftd, tmp_path):
    zoo = Packages(torch_peer, graftd, tmp_path, TIMM)
    reply = graftd.rewrite(zoo.sources, rules=[RMS_NORM])
    with zoo.unedited:
        timm = importlib.import_module("timm")
        names = [n for n in smallest_of_each_family(timm) if not fault_in_building(timm, n)[0]]
    with zoo.imports_of(reply["files"], tmp_path / "edited"):
        timm = importlib.import_module("timm")
        built = {name: fault_in_building(timm, name) for name in names}
    assert {name: fault for name, (fault, _) in built.items() if fault} == {}
    edited = [n for n in names if any(type(m) is nn.RMSNorm for m in built[n][1].modules())]
    print(f"{len(names)} families build, {len(edited)} with an RMSNorm")
    assert len(edited) >= 30
