"""Programs that read their messages: folds, and near misses that a compiler must not fold.

Whether messages are folded is decided for a whole class, so a module holds readers of one fold
and at most one near miss.
"""

import re
import textwrap

# `m` is a message and `r` the result. START and OTHER are numbers.
FOLDS = {
    "Sum": [
        "r = sum(messages)",
        "r = START + sum(messages)",
        "r = sum(messages, START)",
        "r = sum(m for m in messages)",
        "r = START\nfor m in messages:\n    r += m",
        "r = START\nfor m in messages:\n    r = r + m",
        "r = START\nfor m in messages:\n    r = m + r",
        "r = sum(messages) if messages else OTHER",
        "r = OTHER\nif not messages.empty():\n    r = sum(messages) / 2",
        "r = sum(messages) - 2 * sum(messages)",
    ],
    "Min": [
        "r = min(messages)",
        "r = min(messages, default=START)",
        "r = min(START, min(messages)) if messages else OTHER",
        "r = START\nfor m in messages:\n    r = min(r, m)",
        "r = START\nfor m in messages:\n    r = min(m, r)",
        "r = START\nfor m in messages:\n    if m < r:\n        r = m",
        "r = START\nfor m in messages:\n    if r >= m:\n        r = m",
        "r = START\nfor m in messages:\n    r = m if m < r else r",
    ],
}
FOLDS["Max"] = [
    form.translate(str.maketrans("<>", "><")).replace("min", "max") for form in FOLDS["Min"]
]

NEAR_MISSES = {
    "Sum": [
        "r = sum(messages) / len(messages)",
        "r = START\nfor m in messages:\n    r += m\n    if r > 2:\n        break",
        "r = START\nfor m in messages:\n    r += m\nfor m in messages:\n    r += 1",
        "r = n = 0\nfor m in messages:\n    r += m\n    n += 1\nr = r * 10 + n",
        "r = START\nfor m in messages:\n    r = m - r",
        "r = START\nfor m in messages:\n    r += m + 1",
        "r = START\nfor m in messages:\n    r += r + m",
        "r = m = START\nfor m in messages:\n    r += m\nr = m",
        "r = sum(m for m in messages if m > 1)",
        "r = sum(abs(m) for m in messages)",
        "r = sum(messages) + max(messages, default=0)",
        "r = START\nfor m in messages:\n    if m > 0:\n        r += m",
        "r = sum(messages) + count(messages)",
        "held = messages\nr = sum(messages) + len(list(held))",
        "r = START\nfor m in messages:\n    for n in messages:\n        r += n",
    ],
    "Min": [
        "r = min(messages, default=0) + len(messages)",
        "r = min(messages, key=abs, default=START)",
        "r = min((-m for m in messages), default=START)",
        "r, n = START, 0\nfor m in messages:\n    if m < r:\n        r = m\n    n += 1\nr += n",
        "r = START\nfor m in messages:\n    if m < r:\n        r = m + 1",
        "r = START\nfor m in messages:\n    if not m >= r:\n        r = m",
        "r = START\nfor m in messages:\n    if m < r:\n        r = m\n    else:\n        r -= 1",
        "r = START\nfor m in messages:\n    if m < OTHER:\n        r = m",
        "r = sorted(messages)[-1] if messages else START",
    ],
    "Max": [
        "r = max(messages) - min(messages)",
        "r = START\nfor m in messages:\n    r = max(r, m) + 1",
        "r = START\nfor m in messages:\n    r = max(r, m * m)",
        "r = START\nfor m in messages:\n    r = max(OTHER, m)",
        "r = 1 in messages",
    ],
}

# What each type's messages are: sums of the narrow ones pass their own range.
PAYLOADS = {
    "int64": "edge.get_int(0)",
    "int32": "edge.get_int(0) % 3 * 1000000000",
    "uint32": "edge.get_int(0) % 5 * 1000000000",
    "bool": "edge.get_int(0) > 0",
    "double": "edge.get_double(1)",
    "float32": "edge.get_double(1)",
}
NUMBERS = ["0", "1", "-3", "0.0", "2.5", "1000000000", "float('inf')", "v.get_int(1)"]

MODULE = """\
from graphscope.analytical.udf.decorators import pregel


def count(items):
    return sum(1 for _ in items)


@pregel(vd_type="string", md_type="{md_type}")
class Readers:
    @staticmethod
    def Init(v, context):
        v.set_value("")

    @staticmethod
    def Compute(messages, v, context):
        if context.superstep() == 0:
            for edge in v.outgoing_edges(0):
                v.send(edge.vertex(), {payload})
            return
        if v.id() == context.get_config("vertex"):
            case = int(context.get_config("case"))
{readers}
        v.vote_to_halt()
"""


def reader(random, form, case, md_type):
    # The plainest programs start from a number of the messages' own type.
    plain = ["0.0", "2.5"] if md_type in ("double", "float32") else ["0", "-3"]
    numbers = NUMBERS if random.random() < 0.3 else plain
    form = form.replace("START", random.choice(numbers)).replace("OTHER", random.choice(numbers))
    body = re.sub(r"\b[rmn]\b", rf"\g<0>{case}", f"{form}\nv.set_value(repr(r))")
    return f"if case == {case}:\n{textwrap.indent(body, '    ')}"


def module(random, fold, md_type, near_miss=None):
    """The source, and the number of its cases."""
    forms = FOLDS[fold] if near_miss is None else [near_miss, *random.sample(FOLDS[fold], 2)]
    readers = "\n".join(reader(random, form, case, md_type) for case, form in enumerate(forms))
    source = MODULE.format(
        md_type=md_type, payload=PAYLOADS[md_type], readers=textwrap.indent(readers, " " * 12)
    )
    return source, len(forms)
