"""The examples against NetworkX, plain Python and the results published for p2p-31."""

import pytest

from support import udf_examples
from support.marks import case, cases
from support.udf_hosts import EmbeddedHost

QUICK = ("sssp_pregel", "sssp_pie")
CLUSTERS = ["two_workers", "one_worker"]


@pytest.mark.parametrize("cluster", CLUSTERS)
@pytest.mark.parametrize("name", cases(udf_examples.REFERENCES, (*QUICK, "core_numbers")))
def test_example(request, graftd, name, cluster):
    udf_examples.check_example(request.getfixturevalue(cluster), graftd, name)


@pytest.mark.parametrize("name", cases(["core_numbers", "clustering"], ["core_numbers"]))
def test_workers_with_threads(two_workers, graftd, name):
    size = udf_examples.SIZE_FOR_THREADS
    udf_examples.check_example(two_workers, graftd, name, size, threads=[2])


@pytest.mark.parametrize("where", [*CLUSTERS, 1, 3])
@pytest.mark.parametrize(
    "name, results, directed", [case(*row, quick=row[0] in QUICK) for row in udf_examples.PUBLISHED]
)
def test_published_results(request, graftd, name, results, directed, where):
    host = request.getfixturevalue(where) if where in CLUSTERS else EmbeddedHost(fragments=where)
    data = request.config.getoption("--data")
    udf_examples.check_published(host, graftd, data, name, results, directed)
