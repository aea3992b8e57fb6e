"""Style `opt` on plain classes, and on files as people save them."""

import textwrap

import pytest

SOURCE = """import math


class Part:
    def forward(self, x):
        return math.sin(x + 1)


class Model:
    def __init__(self):
        self.parts = [Part()]

    @property
    def gain(self):
        return math.sin(self.level)

    @gain.setter
    def gain(self, level):
        self.level = level

    def forward(self, x):
        y = [x]
        y[0] += self.parts[0].forward(x) * self.gain
        self.result = y
        y[0] *= abs(2)
"""
RULES = [{"match": {"type": "math.sin"}, "replace": {"call": "math.cos($0)"}}]
LAYOUTS = {
    "plain": SOURCE,
    "crlf": SOURCE.replace("\n", "\r\n"),
    "tabs": SOURCE.replace("    ", "\t"),
    "two spaces": SOURCE.replace("    ", "  "),
    "no last newline": SOURCE.rstrip(),
    "blank lines at the end": SOURCE + "\n\n\n",
    "bom": "\ufeff" + SOURCE,
    "indented": textwrap.indent(SOURCE, "    "),
}


def result_of(model):
    model.gain = 3
    model.forward(2)
    return model.result


def run(source):
    space = {"__name__": "model"}
    exec(textwrap.dedent(source.lstrip("\ufeff")), space)
    return space


@pytest.mark.parametrize("layout", LAYOUTS)
def test_opt_of_plain_classes(graftd, layout):
    source = LAYOUTS[layout]
    reply = graftd.rewrite(source, style="opt", rules=RULES)
    code = reply["code"]
    assert code.startswith(source)
    assert reply["diagnostics"] == []
    assert code.count("\r") == (code.count("\n") if layout == "crlf" else 0)
    assert not graftd.rewrite(code, style="opt", rules=RULES)["changed"]

    space = run(code)
    model = space["Model"]()
    by_hand = run(SOURCE.replace("sin", "cos"))["Model"]()
    assert result_of(space["ModelOpt"](model)) == result_of(by_hand) != result_of(model)


def test_new_rules_replace_the_earlier_classes(graftd):
    earlier = graftd.rewrite(SOURCE, style="opt", rules=RULES)["code"]
    assert (
        graftd.rewrite(earlier, style="opt")["code"] == graftd.rewrite(SOURCE, style="opt")["code"]
    )


def test_a_file_with_no_network_warns(graftd):
    reply = graftd.rewrite("x = 1\n", style="opt")
    assert not reply["changed"]
    assert [each["code"] for each in reply["diagnostics"]] == ["opt-no-class"]
