"""How the test scripts count: tests/support/steps.sh."""

import os
import subprocess

import pytest

from support import ROOT

WRITE = 'write() { echo "<testsuite>$1</testsuite>" >"$JUNIT"; }'


def run_steps(steps, results):
    return subprocess.run(
        ["bash", "-euc", f"source tests/support/steps.sh; {WRITE}; {steps}"],
        cwd=ROOT,
        env={**os.environ, "GRAFT_RESULTS": str(results)},
        capture_output=True,
        text=True,
    )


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
    result = run_steps(steps, tmp_path)
    assert result.stdout.splitlines()[-1] == total
    assert (result.returncode == 0) == ("0 failed" in total)


def test_steps_side_by_side_all_count(tmp_path):
    steps = """
        one() { step first as_one_test true; }
        two() { step second as_one_test false; }
        side_by_side one two
        summarise"""
    lines = run_steps(steps, tmp_path).stdout.splitlines()
    assert [line.split(",")[0] for line in lines[1::2]] == ["== first: ok", "== second: FAILED"]
    assert lines[-1] == "1 passed, 1 failed"
