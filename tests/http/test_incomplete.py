"""A result that is not whole cannot pass for one that is."""

import pytest
from harness import HIT, MISS, RULES, assert_problem, model

FILES = {"net.py": model(), "old.py": "print 'ReLU'\n"}
DIFF = {"Accept": "text/x-diff"}


def test_a_bare_artifact_is_refused_however_it_is_found(start, tmp_path):
    server = start("--db", tmp_path / "cache.db")
    replies = [server.post("/rewrite", FILES, rules=RULES, headers=DIFF) for _ in range(2)]
    whole = server.rewrite(FILES, rules=RULES)
    server.stop()
    restarted = start("--db", tmp_path / "cache.db")
    replies.append(restarted.post("/rewrite", FILES, rules=RULES, headers=DIFF))
    assert [reply.headers["Cache-Status"] for reply in replies] == [MISS, HIT, HIT]
    for reply in replies:
        problem = assert_problem(reply, 422, "incomplete", '"partial"', "old.py:1:")
        assert problem["diagnostics"] == whole["diagnostics"]
    assert (whole["complete"], list(whole["files"])) == (False, ["net.py"])
    assert [each["name"] for each in whole["artifacts"]] == ["changes.diff"]


def test_partial_accepts_it(graftd):
    reply = graftd.post("/rewrite?partial", FILES, rules=RULES, headers=DIFF)
    assert (reply.status, reply.body.decode()) == (200, graftd.rewrite(FILES, rules=RULES)["diff"])


@pytest.mark.parametrize(("more", "status"), [({}, 200), ({"expect": {"min": 1}}, 422)])
def test_needs_come_with_a_failure_too(graftd, more, status):
    source = "from acts import Act\n" + model().replace("nn.ReLU", "Act")
    reply = graftd.rewrite({"net.py": source}, rules=[{**RULES[0], **more}], status=status)
    assert [name.partition(".")[0] for name in reply["needs"]] == ["acts"]
