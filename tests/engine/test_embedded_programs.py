"""Compiled programs on the embedded engine."""

import pytest

from support import udf_examples
from support.udf_contract import VALUE_TYPES, HostContract, check_value_type
from support.udf_hosts import EmbeddedHost


@pytest.fixture(scope="module")
def host():
    return EmbeddedHost(fragments=2)


class TestEmbeddedHost(HostContract):
    pass


@pytest.mark.parametrize("name", VALUE_TYPES)
def test_value_types(graftd, name):
    check_value_type(EmbeddedHost(fragments=2), graftd, name)


def test_every_example_has_a_reference():
    names = {path.stem for path in udf_examples.EXAMPLES.glob("*.py")}
    assert names == set(udf_examples.REFERENCES)


@pytest.mark.parametrize("fragments", [1, 3])
@pytest.mark.parametrize("name", udf_examples.REFERENCES)
def test_examples(graftd, name, fragments):
    udf_examples.check_example(EmbeddedHost(fragments), graftd, name)
