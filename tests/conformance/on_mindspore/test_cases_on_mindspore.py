import pytest

from conformance.oracle.cases import cases_on, check
from support.rewrite_cases import name_of


@pytest.mark.parametrize("case", cases_on("mindspore"), ids=name_of)
def test_rewritten_case_passes_its_check(case, tmp_path):
    check(case, tmp_path, "mindspore")
