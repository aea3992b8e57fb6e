"""The tests of tests/udf that build programs, on the newest Cython. They run there on 3.0."""

import importlib.metadata

from udf.test_udf_classes import *  # noqa: F403
from udf.test_udf_constructs import *  # noqa: F403
from udf.test_udf_known_faults import *  # noqa: F403
from udf.test_udf_models import *  # noqa: F403


def test_this_is_not_the_oldest_cython():
    assert not importlib.metadata.version("Cython").startswith("3.0.")
