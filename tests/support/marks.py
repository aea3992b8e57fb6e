"""Which cases of a test CI runs."""

import pytest


def case(*values, quick, **options):
    return pytest.param(*values, marks=() if quick else pytest.mark.full, **options)


def cases(names, quick):
    """A case for each name. Only those among `quick` run without --all."""
    return [case(name, quick=name in quick) for name in names]
