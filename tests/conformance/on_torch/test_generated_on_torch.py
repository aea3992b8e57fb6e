import pytest

from conformance.generated.survey import check
from conformance.oracle import torch_peer  # noqa: F401 (for its settings of threads)


@pytest.mark.parametrize("count", [250, pytest.param(5000, marks=pytest.mark.full)])
def test_generated_pairs_equal_the_live_edit_or_are_left(graftd, count):
    check(graftd, "torch", range(count))
