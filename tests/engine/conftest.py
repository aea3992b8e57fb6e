import pytest

pytest.register_assert_rewrite("support.udf_contract", "support.udf_examples")
