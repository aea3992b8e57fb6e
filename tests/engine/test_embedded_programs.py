"""Compiled programs on the embedded engine."""

import numpy as np
import pandas as pd
import pytest

from graft.engine import QueryError
from support import udf_examples
from support.marks import cases
from support.udf_contract import FIXTURES, VALUE_TYPES, HostContract, check_value_type
from support.udf_hosts import EmbeddedHost


@pytest.fixture(scope="module")
def host():
    return EmbeddedHost(fragments=2)


class TestEmbeddedHost(HostContract):
    def test_unsigned_columns(self, host, run):
        """GraphScope's client refuses a graph that has one."""
        columns = {
            "uint32": np.array([2**32 - 1, 1], np.uint32),
            "uint64": np.array([2**62, 1], np.uint64),
            "huge": np.array([1, 2**63], np.uint64),
        }
        graph = host.graph(pd.DataFrame({"source": [1, 2], "target": [2, 1], **columns}))
        for name in "uint32", "uint64":
            assert run(graph, case="column", name=name) == dict(zip([1, 2], columns[name].tolist()))
        assert run(graph, case="schema", types="UINT,ULONG,ULONG") == {1: 1, 2: 1}
        with pytest.raises(QueryError, match="ValueError"):
            run(graph, case="column", name="huge")


@pytest.mark.parametrize("name", VALUE_TYPES)
def test_value_types(graftd, name):
    check_value_type(EmbeddedHost(fragments=2), graftd, name)


def test_every_example_has_a_reference():
    names = {path.stem for path in udf_examples.EXAMPLES.glob("*.py")}
    assert names == set(udf_examples.REFERENCES)


@pytest.mark.parametrize("fragments", [1, 3])
@pytest.mark.parametrize("name", cases(udf_examples.REFERENCES, udf_examples.QUICK))
def test_examples(graftd, name, fragments):
    size = udf_examples.SIZE_FOR_THREADS
    udf_examples.check_example(EmbeddedHost(fragments), graftd, name, size, threads=(1, 2))


@pytest.mark.parametrize("name", ["sssp_pie", "components", "label_propagation"])
def test_examples_with_thousands_of_outer_vertices(graftd, name):
    """Sets of vertices have a second level, with a word for each 4,096."""
    udf_examples.check_example(EmbeddedHost(fragments=3), graftd, name, size=12_000)


@pytest.mark.parametrize("name", ["pagerank", pytest.param("sssp_pie", marks=pytest.mark.full)])
def test_a_bundle_of_host_interface_1_still_runs(name):
    """The fixtures are those examples as the server of commit 99f506d compiled them."""
    bundle = (FIXTURES / f"{name}_interface_1.gar").read_bytes()
    sample = udf_examples.sample_graph()
    reference, (config, *_) = udf_examples.REFERENCES[name]
    host = EmbeddedHost(fragments=3)
    found = host.run(bundle, host.graph(*udf_examples.frames(sample)), **config)
    assert found == pytest.approx(reference(sample, **config))
