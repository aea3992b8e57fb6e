"""The runtime on two real workers."""

import pytest

from support.udf_contract import VALUE_TYPES, HostContract, check_value_type


@pytest.fixture(scope="module")
def host(two_workers):
    return two_workers


class TestGraphScopeHost(HostContract):
    pass


@pytest.mark.full
@pytest.mark.parametrize("name", VALUE_TYPES)
def test_value_types(two_workers, graftd, name):
    check_value_type(two_workers, graftd, name)
