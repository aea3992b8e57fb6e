"""The examples of CPython's own syntax tests are refused if and only if CPython refuses them."""

import ast
import doctest
import warnings

from test import test_syntax


def succeeds(function, *arguments):
    try:
        with warnings.catch_warnings(action="ignore"):
            function(*arguments)
    except SyntaxError:
        return False
    return True


def test_what_parses_is_refused_only_if_it_does_not_compile(graftd):
    sources = [
        example.source for example in doctest.DocTestParser().get_examples(test_syntax.__doc__)
    ]
    statuses = {
        source: 200 if succeeds(compile, source, "source", "exec") else 422
        for source in sources
        if succeeds(ast.parse, source)
    }
    assert list(statuses.values()).count(422) >= 20
    for source, status in statuses.items():
        graftd.rewrite(source, framework="python", status=status)
