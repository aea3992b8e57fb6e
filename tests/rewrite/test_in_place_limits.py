"""The search for aliases across files, and in code that is larger than its bounds."""

import textwrap

import pytest

from support.rule_checks import codes

GELU = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
SIZE = 3000


def network(body, before=""):
    return (
        f"from torch import nn\n{before}\nclass Net(nn.Module):\n    def __init__(self):\n"
        "        super().__init__()\n        self.act = nn.ReLU(True)\n"
        f"    def forward(self, x):\n{textwrap.indent(body, ' ' * 8)}\n"
    )


def lines(pattern, count=SIZE):
    return "".join(pattern.format(i=i, next=i + 1) + "\n" for i in range(count))


def loops(depth, body):
    return "for _ in range(2):\n" + textwrap.indent(loops(depth - 1, body), " ") if depth else body


LARGE = {
    "names": network("v0 = x\n" + lines("v{next} = v{i}") + f"return self.act(v{SIZE}) + x"),
    "live names": network(
        lines("v{i} = -x", 100)
        + "y = -x\nz = y\nz = self.act(z)\nreturn y, "
        + lines("v{i},", 100).replace("\n", " ")
    ),
    "branches": network("y = x\n" + lines("if x.ndim > {i}:\n    y = self.act(y)") + "return x"),
    "loops": network("y = x\n" + loops(18, "y = self.act(y)\n") + "return x"),
    "generators": network(
        "return [self.act(t) " + lines("for v{i} in range(2)", 20) + "for t in (x * 2,) * 2]"
    ),
    "callees": network(
        "return self.act(f0(x)) + x",
        lines("def f{i}(t):\n    return f{next}(t)") + f"def f{SIZE}(t):\n    return t",
    ),
    "callers": network(
        "return self.f0(x) + x",
    )
    + lines("    def f{i}(self, t):\n        return self.f{next}(t)")
    + f"    def f{SIZE}(self, t):\n        return self.act(t)\n",
    "arguments": network(
        f"return self.act(pick({'0, ' * 20}x)) + x",
        f"def pick({lines('p{i},', 20)} t):\n    return t",
    ),
}


@pytest.mark.parametrize("source", LARGE.values(), ids=LARGE)
def test_an_alias_is_not_lost_in_large_code(graftd, source):
    assert "in-place-effect" in codes(graftd.rewrite(source, rules=[GELU]))


def test_a_long_function_gets_no_needless_warning(graftd):
    body = "v0 = x\n" + lines("v{next} = -v{i}\nif x.ndim:\n    v{next} = self.act(v{next})", 300)
    reply = graftd.rewrite(network(f"{body}return v300"), rules=[GELU])
    assert reply["changed"]
    assert codes(reply) == []


def test_a_reader_in_another_file_is_named(graftd):
    files = {
        "acts.py": "from torch.nn.functional import relu\ndef act(t):\n    return relu(t, True)\n",
        "net.py": "from acts import act\ndef run(x):\n    y = act(x)\n    return x + y\n",
    }
    rule = {"match": {"type": "nn.functional.relu"}, "replace": {"call": "$0.tanh()"}}
    (warning,) = graftd.rewrite(files, rules=[rule])["diagnostics"]
    assert warning["code"] == "in-place-effect"
    assert "net.py:4" in warning["message"]
