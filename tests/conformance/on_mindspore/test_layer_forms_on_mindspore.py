"""Each action on each way to build a layer, against the same edit of the live network."""

import pytest

from conformance.oracle import mindspore_peer
from conformance.oracle.forms import ACTIONS, FORMS, check_form
from conformance.oracle.selections import CASES, SEQUENCES, check_selection, check_sequence

# Between them they get every kind of adapter.
COMPILED = ("attributes", "sequential", "class_in_parameter")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("form", FORMS)
def test_action_is_exact(graftd, tmp_path, form, action):
    check_form(mindspore_peer, graftd, tmp_path, form, action, compiles=form in COMPILED)


@pytest.mark.parametrize(("selection", "action"), CASES)
def test_only_the_selected_layers_change(graftd, tmp_path, selection, action):
    check_selection(mindspore_peer, graftd, tmp_path, selection, action)


@pytest.mark.parametrize("actions", SEQUENCES, ids="+".join)
@pytest.mark.parametrize("form", COMPILED)
def test_each_rule_sees_the_earlier_ones(graftd, tmp_path, form, actions):
    check_sequence(mindspore_peer, graftd, tmp_path, form, actions)
