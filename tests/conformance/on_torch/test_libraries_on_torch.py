"""The zoo's three edits on whole libraries, which are installed when a case needs them."""

import pytest

from conformance.on_torch.library_models import LIBRARIES, MODELS
from conformance.oracle import torch_peer
from conformance.oracle.packages import zoos
from conformance.oracle.zoo import EDITS

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore")]

# The live edit makes these raise, as they read the `p` of a Dropout. So it stays, with a warning.
MISSES = {
    ("fpn_mobilevit", "no_dropout"): ("attribute-read", "timm/layers/attention.py"),
    ("mobilebert", "no_dropout"): ("attribute-read", "modeling_mobilebert.py"),
    ("wav2vec2_conformer", "no_dropout"): ("attribute-read", "modeling_wav2vec2_conformer.py"),
    # Its container may pass a layer more than one input, which an Identity would refuse.
    ("conv_front_end", "no_dropout"): ("cannot-edit", "convolution.py"),
    ("crdnn", "no_dropout"): ("cannot-edit", "CRDNN.py"),
}


@pytest.fixture(scope="module")
def zoo_of(graftd, tmp_path_factory):
    return zoos(torch_peer, graftd, tmp_path_factory, LIBRARIES)


@pytest.mark.parametrize("name", MODELS)
def test_edits_are_exact(zoo_of, name, record_property):
    model = MODELS[name]
    record_property("verdicts", zoo_of(model.package).check(name, model, MISSES))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("library", LIBRARIES)
def test_sending_the_result_back_changes_nothing(zoo_of, library, edit):
    zoo_of(library).check_sent_back(edit)
