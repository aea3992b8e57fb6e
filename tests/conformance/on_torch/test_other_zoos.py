"""The zoo's three edits on segmentation, detection, video, flow, audio and language models.

These zoos build their layers in other ways than image classifiers do: from configuration objects,
from tables keyed by strings, and inside backbones that are passed around and cut up.
"""

import functools

import pytest
import torch

from conformance.on_torch.other_models import MODELS, TRANSFORMERS_FILES
from conformance.oracle import torch_peer
from conformance.oracle.imports import Imports, as_substitutes
from conformance.oracle.subpackages import Subpackages
from conformance.oracle.zoo import EDITS, Zoo
from support.marks import cases

QUICK = ("lraspp", "stemmed_vit", "wav2vec2", "squim", "t5")
# The edits that are not exact, each with the code and file of its warning.
MISSES = {
    ("squim", "no_dropout"): ("built-by-framework", "squim/objective.py"),
    ("raft", "tanh"): ("already-there", "optical_flow/raft.py"),
    **{
        (name, "no_dropout"): ("attribute-read", f"modeling_{name}.py")
        for name in ("bert", "albert", "distilbert", "gpt2")
    },
}


class Transformers(Zoo):
    """The package loads lazily and holds hundreds of models, so chosen files are sent."""

    def __init__(self, server, scratch):
        patterns = [f"transformers/{name}" for name in TRANSFORMERS_FILES]
        super().__init__(torch_peer, server, scratch, patterns)

    def imports_of(self, changed, folder):
        models = {
            path: text
            for path, text in self.sources.items()
            if "/modeling_" in path and "/models/" in path
        }
        substitutes = as_substitutes(folder, models | changed)
        return Imports(substitutes.__contains__, substitutes)


@pytest.fixture(scope="module")
def zoo_of(graftd, tmp_path_factory):
    @functools.cache
    def zoo(package):
        scratch = tmp_path_factory.mktemp(package)
        if package == "transformers":
            return Transformers(graftd, scratch)
        folders = ["models", "ops"] if package == "torchvision" else ["models"]
        return Subpackages(torch_peer, graftd, scratch, package, folders)

    return zoo


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", cases(MODELS, QUICK))
def test_edits_are_exact_or_warned(zoo_of, name, record_property):
    model = MODELS[name]
    torch.manual_seed(3)
    record_property("verdicts", zoo_of(model.package).check(name, model, MISSES))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    "package", ["torchaudio", pytest.param("transformers", marks=pytest.mark.full)]
)
def test_sending_the_result_back_changes_nothing(zoo_of, package, edit):
    zoo_of(package).check_sent_back(edit)
