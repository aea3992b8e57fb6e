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


SCALED = """from torch import nn

GAIN = 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = 2
        self.fc = nn.Linear(1, 1)

    def forward(self, x, input):
        scale = x.mean()
        return self.fc(x)

    def other(self, GAIN):
        return GAIN
"""


def scaling(factor, **match):
    return [{"match": {"type": "nn.Linear", **match}, "insert_after": {"call": f"$0 * {factor}"}}]


@pytest.mark.parametrize("factor", ["self.gain", "x", "input", "scale"])
def test_a_live_layer_cannot_read_its_callers_variables(graftd, factor):
    (refusal,) = graftd.rewrite(SCALED, style="opt", rules=scaling(factor), status=422)[
        "diagnostics"
    ]
    assert refusal["code"] == "opt-unsupported"
    assert f"`{factor.partition('.')[0]}`" in refusal["message"]
    at_calls = graftd.rewrite(SCALED, style="opt", rules=scaling(factor, function="forward"))
    assert f" * {factor}\n" in at_calls["code"].partition("class NetOpt")[2]


@pytest.mark.parametrize("factor", ["GAIN", "sum(scale for scale in (1, 2))"])
def test_a_live_layer_reads_globals_and_the_templates_own_variables(graftd, factor):
    reply = graftd.rewrite(SCALED, style="opt", rules=scaling(factor))
    assert reply["diagnostics"] == []
    assert f"return x * {factor}\n" in reply["code"]


def test_opt_adapts_the_fields_of_an_f_string(graftd):
    source = (
        "import math\ndef wave(x):\n    return math.sin(x)\n"
        "class Model:\n    def __init__(self):\n        self.__unit = 'V'\n"
        "    def forward(self, x):\n        return f'{wave(x)} {math.sin(x)} {self.__unit}'\n"
    )
    space = run(graftd.rewrite(source, style="opt", rules=RULES)["code"])
    assert space["ModelOpt"](space["Model"]()).forward(0) == "1.0 1.0 V"
