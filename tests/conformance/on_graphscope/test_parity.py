"""Our bundle, on two workers and on the embedded engine, against GraphScope's own build."""

import pytest

from support import udf_examples
from support.cluster import own_bundle
from support.udf_contract import FIXTURES
from support.udf_hosts import EmbeddedHost

pytestmark = pytest.mark.full

PIE_RULES = ("min", "max", "sum", "product", "overwrite", "unregistered")
CASES = [
    ("parity_pregel", {"case": "halting"}),
    ("parity_pregel", {"case": "aggregators"}),
    *(("parity_pie", {"rule": rule, "src": 13}) for rule in PIE_RULES),
]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("name", "config"), CASES, ids=str)
def test_agrees_with_graphscopes_own_build(two_workers, graftd, name, config, directed):
    sample = udf_examples.sample_graph()
    sample.add_weighted_edges_from([(1, 1, 4), (1, 2, 5), (2, 1, 6), (3, 13, 7)])
    frames = udf_examples.frames(sample)
    path = FIXTURES / f"{name}.py"
    ours = graftd.bundle(path.read_text())

    graph = two_workers.graph(*frames, directed=directed)
    expected = two_workers.run(own_bundle(path), graph, **config)
    assert len(set(expected.values())) > 1
    assert two_workers.run(ours, graph, **config) == expected
    embedded = EmbeddedHost(fragments=2)
    assert embedded.run(ours, embedded.graph(*frames, directed=directed), **config) == expected
