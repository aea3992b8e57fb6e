"""Each action on each way to build a layer, against the same edit of the live network."""

import mindspore
import pytest

from conformance.oracle import mindspore_peer
from conformance.oracle.forms import ACTIONS, FORMS, check_form, form_source
from conformance.oracle.selections import CASES, SEQUENCES, check_selection, check_sequence
from support.rule_checks import codes, imported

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


def test_checkpoint_loads_by_name_after_an_insert_but_not_after_a_wrap(graftd, tmp_path):
    source = form_source(mindspore_peer, "sequential")
    original = mindspore_peer.prepared(imported(source, tmp_path).Net)
    mindspore.save_checkpoint(original, str(tmp_path / "net.ckpt"))

    def missing_after(action):
        reply = graftd.rewrite(source, rules=[ACTIONS[action].rule(mindspore_peer)])
        network = imported(reply["code"], tmp_path).Net()
        saved = mindspore.load_checkpoint(str(tmp_path / "net.ckpt"))
        return {each.name for each in network.get_parameters()} - set(saved), codes(reply)

    assert missing_after("layer_after") == (set(), [])
    missing, warnings = missing_after("wrap")
    assert (len(missing), warnings) == (4, ["checkpoint-keys-change"])
