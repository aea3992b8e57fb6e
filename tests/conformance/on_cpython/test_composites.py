"""Generated programs over records, containers and vertices agree with CPython.

`engine="python"` is the oracle: CPython runs the source, and each message is a deep copy.
--all runs over 5,000 programs.
"""

import itertools
import random

import pytest

from differential import composite_grammar, composites
from differential.composites import Shape
from differential.graph import GRAPH
from graft import engine
from support.marks import case
from support.udf_hosts import EmbeddedHost, PythonHost

PROGRAMS_IN_A_MODULE = 170
PROGRAMS_IN_A_QUICK_MODULE = 25
BOTH = (True, False)
SHAPES = [
    *itertools.starmap(Shape, itertools.product(composite_grammar.PAYLOADS, BOTH, BOTH)),
    *itertools.starmap(Shape, itertools.product(("ints", "cell", "table"), BOTH, [True], [True])),
]
QUICK = {Shape("table", False, False), Shape("cell", True, True)}


def outcome(host, program, number):
    try:
        return host.run(program, GRAPH, case=number)
    except engine.QueryError as error:
        return error.kind, error.line


@pytest.mark.parametrize(
    "shape", [case(each, quick=each in QUICK, id="-".join(map(str, each))) for each in SHAPES]
)
def test_composite_programs_agree_with_cpython(request, graftd, shape):
    is_full = request.config.getoption("--all")
    count = PROGRAMS_IN_A_MODULE if is_full else PROGRAMS_IN_A_QUICK_MODULE
    functions, source = composites.module(random.Random(repr(shape)), count, shape)
    reply = graftd.compile_udf(source)
    # The values stay in C++, or this would compare CPython with itself.
    assert (reply["interface"]["value"] == "any") == shape.has_objects, reply["diagnostics"][:3]
    bundle = graftd.artifact(reply, ".gar")
    interpreted = PythonHost(1).bundle(source)
    finished = 0
    for number, function in functions.items():
        for fragments in (1, 3):
            expected = outcome(PythonHost(fragments), interpreted, number)
            assert outcome(EmbeddedHost(fragments), bundle, number) == expected, function
        finished += isinstance(expected, dict)
    assert finished > 0.6 * len(functions)
