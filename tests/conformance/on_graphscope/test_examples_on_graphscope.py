"""The examples against NetworkX, plain Python and the results published for p2p-31."""

import pytest

from support import udf_examples
from support.udf_hosts import EmbeddedHost

QUICK = ("sssp_pregel", "sssp_pie")
CLUSTERS = ["two_workers", "one_worker"]


def case(name, *rest):
    return pytest.param(name, *rest, marks=() if name in QUICK else pytest.mark.full)


@pytest.mark.parametrize("cluster", CLUSTERS)
@pytest.mark.parametrize("name", [case(name) for name in udf_examples.REFERENCES])
def test_example(request, graftd, name, cluster):
    udf_examples.check_example(request.getfixturevalue(cluster), graftd, name)


@pytest.mark.parametrize("where", [*CLUSTERS, 1, 3])
@pytest.mark.parametrize("name, results, directed", [case(*row) for row in udf_examples.PUBLISHED])
def test_published_results(request, graftd, name, results, directed, where):
    host = request.getfixturevalue(where) if where in CLUSTERS else EmbeddedHost(fragments=where)
    data = request.config.getoption("--data")
    udf_examples.check_published(host, graftd, data, name, results, directed)
