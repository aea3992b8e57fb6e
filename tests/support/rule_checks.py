"""Applies rules, and checks what every rewrite promises whatever the rules are."""

import importlib.util
import json
import sys
import textwrap
import uuid

from support import ROOT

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
    """As a module with a file of its own, since both frameworks' compilers read the source."""
    name = f"model_{uuid.uuid4().hex}"
    path = folder / f"{name}.py"
    path.write_text(textwrap.dedent(source))
    module = importlib.util.module_from_spec(importlib.util.spec_from_file_location(name, path))
    sys.modules[name] = module
    module.__spec__.loader.exec_module(module)
    return module
