"""`engine="python"` keeps the contract of the compiled engines."""

import pytest

from graft.engine import QueryError
from support import udf_examples
from support.udf_contract import CASES, ERRORS, HostContract
from support.udf_hosts import PythonHost


@pytest.fixture(scope="module")
def host():
    return PythonHost(fragments=2)


@pytest.fixture(scope="module")
def graftd(host):
    return host


class TestPythonHost(HostContract):
    @pytest.mark.parametrize("error", [name for name in ERRORS if name != "overflow"])
    def test_an_error_on_one_fragment_ends_the_query(self, run, graph, error):
        super().test_an_error_on_one_fragment_ends_the_query(run, graph, error)

    def test_an_integer_overflows_only_where_it_is_stored(self, run, graph):
        with pytest.raises(QueryError, match="OverflowError") as raised:
            run(graph, case="error", error="overflow", at=3)
        assert "set_value" in CASES.splitlines()[raised.value.line - 1]


@pytest.mark.parametrize("fragments", [1, 3])
@pytest.mark.parametrize("name", udf_examples.REFERENCES)
def test_examples(graftd, name, fragments):
    udf_examples.check_example(PythonHost(fragments), graftd, name)
