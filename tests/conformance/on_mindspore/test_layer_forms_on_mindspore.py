"""Each action on each way to build a layer, against the same edit of the live network."""

import pytest

from conformance.oracle import mindspore_peer
from conformance.oracle.forms import ACTIONS, FORMS, check_form

# Between them they get every kind of adapter.
COMPILED = ("attributes", "sequential", "class_in_parameter")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("form", FORMS)
def test_action_is_exact(graftd, tmp_path, form, action):
    check_form(mindspore_peer, graftd, tmp_path, form, action, compiles=form in COMPILED)
