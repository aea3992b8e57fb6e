"""The runtime on two real workers."""

import pytest

from support.udf_contract import VALUE_TYPES, HostContract, check_value_type


class TestGraphScopeHost(HostContract):
    @pytest.fixture(scope="class")
    def host(self, two_workers):
        return two_workers

    @pytest.mark.full
    def test_text_ids(self, host, run):
        self.check_text_ids(host, run)


@pytest.mark.full
@pytest.mark.parametrize("name", VALUE_TYPES)
def test_value_types(two_workers, graftd, name):
    check_value_type(two_workers, graftd, name)
