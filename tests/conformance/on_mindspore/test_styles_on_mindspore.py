"""Style `flat` and the graphs on all of mindcv, and `opt` on each way to build a layer."""

import pytest

from conformance.on_mindspore.test_mindcv_zoo import FAMILIES, builder
from conformance.oracle import mindspore_peer, styles
from conformance.oracle.forms import ACTIONS, FORMS
from conformance.oracle.subpackages import Subpackages
from support.marks import cases

pytestmark = pytest.mark.filterwarnings("ignore")

QUICK = ("shufflenetv2", "sknet")
IN_GRAPH_MODE = (
    "shufflenetv2",
    "sknet",
    "convit",
    "edgenext",
    "mobilevit",
    "pit",
    "pvtv2",
    "res2net",
)
COMPILED_FORMS = ("attributes", "sequential")


@pytest.fixture(scope="module")
def zoo(graftd):
    return Subpackages(mindspore_peer, graftd, None, "mindcv", ["models"])


@pytest.fixture(scope="module")
def flat(zoo):
    return styles.flattened_zoo(zoo)


def test_every_file_is_flattened(zoo, flat):
    styles.check_flat_files(zoo, flat)


def test_every_entry_has_its_graph(zoo):
    styles.check_zoo_graphs(zoo)


@pytest.mark.parametrize("family", cases(FAMILIES, QUICK))
def test_flat_model_gives_the_same_output(flat, tmp_path, family):
    styles.check_flat_model(
        mindspore_peer, flat, tmp_path, *builder(family), compiles=family in IN_GRAPH_MODE
    )


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("form", cases(FORMS, ["sequential"]))
def test_opt_equals_the_live_edit(graftd, tmp_path, form, action):
    styles.check_opt(
        mindspore_peer, graftd, tmp_path, form, action, compiles=form in COMPILED_FORMS
    )


@pytest.mark.parametrize("idiom", cases(styles.IDIOMS, ["enumerate_a_zip", "augmented_item"]))
def test_flat_idiom_still_compiles(graftd, tmp_path, idiom):
    styles.check_idiom(mindspore_peer, graftd, tmp_path, idiom)
