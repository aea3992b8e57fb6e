"""Each folder of cases/ gives its expected.txt, with no server. `--update` writes that file."""

import json

import pytest

from support.rewrite_cases import CASES, describe, name_of, rewrite, sources_of


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_case(case, request):
    reply = rewrite(case)
    if request.config.getoption("--update"):
        (case / "expected.txt").write_text(describe(reply))
    assert describe(reply) == (case / "expected.txt").read_text()

    rules = json.loads((case / "options.json").read_text()).get("rules", [])
    if reply.get("changed") and not any("node" in rule.get("match", {}) for rule in rules):
        assert rewrite(case, sources_of(case) | reply["files"])["diff"] == ""
