"""Applies rules, and checks what every rewrite promises whatever the rules are."""

import json
import textwrap

from support import ROOT
from support.loading import load_module

EXAMPLES = ROOT / "examples" / "rules"


def example_rules(name):
    return json.loads((EXAMPLES / f"{name}.json").read_text())


def codes(reply):
    return sorted({diagnostic["code"] for diagnostic in reply["diagnostics"]})


def rewritten(graftd, source, *rules, warnings=(), settles=True, **options):
    """The reply, which must have just these warnings, and must not change when it is sent back."""
    reply = graftd.rewrite(source, rules=list(rules), **options)
    assert codes(reply) == sorted(warnings), (reply["diagnostics"], reply["diff"])
    if settles:
        again = graftd.rewrite(reply["code"], rules=list(rules), **options)
        assert not again["changed"], reply["diff"] + again["diff"]
    return reply


def edited(graftd, source, *rules, **options):
    return rewritten(graftd, textwrap.dedent(source), *rules, **options)["code"]


def imported(source, folder):
    return load_module(folder, textwrap.dedent(source))
