"""How the test scripts count: tests/support/steps.sh."""

import os
import subprocess

import pytest

from support import ROOT

WRITE = 'write() { echo "<testsuite>$1</testsuite>" >"$JUNIT"; }'


@pytest.mark.parametrize(
    ("command", "total"),
    [
        ("write '<testcase/><testcase/>'", "3 passed, 0 failed"),
        ("write '<testcase><failure/></testcase>'", "1 passed, 1 failed"),
        ("write '<testcase><skipped/></testcase>'", "1 passed, 1 failed, 1 skipped"),
        ("write ''", "1 passed, 1 failed"),
        ("true", "1 passed, 1 failed"),
        ("as_one_test true", "2 passed, 0 failed"),
        ("as_one_test false", "1 passed, 1 failed"),
    ],
)
def test_a_step_passes_only_if_it_ran_a_test(command, total, tmp_path):
    steps = f"step first as_one_test true; step second {command}; summarise"
    result = subprocess.run(
        ["bash", "-euc", f"source tests/support/steps.sh; {WRITE}; {steps}"],
        cwd=ROOT,
        env={**os.environ, "GRAFT_RESULTS": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines()[-1] == total
    assert (result.returncode == 0) == ("0 failed" in total)
