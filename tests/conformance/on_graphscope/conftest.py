import pytest

from support.cluster import Cluster

pytest.register_assert_rewrite("support.udf_contract", "support.udf_examples")


@pytest.fixture(scope="session")
def one_worker():
    with Cluster(1) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def two_workers():
    with Cluster(2) as cluster:
        yield cluster
