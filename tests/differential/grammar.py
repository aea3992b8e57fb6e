"""The forms that generated programs are made of. `<int>` stands for any expression of that type,
`<int!>` for a variable, and `<block>` for statements."""

PRELUDE = """\
import collections
import contextlib
import heapq
import math
from math import sqrt

from graphscope.analytical.udf.decorators import pregel

LIMIT = 2 * 50
RATE = 0.85
NAME = "graft"
PRIMES = [2, 3, 5, 7]
WEIGHTS = {"a": 1, "b": -2}


def noted_int(log, value):
    log.append(value % 10)
    return value


def noted_float(log, value):
    log.append(-1)
    return value


def clamp(value, low=-5, *, high=5):
    if value < low:
        return low
    return high if value > high else value


def halves(value):
    return value // 2, value - value // 2


def factorial(n):
    return 1 if n <= 1 else n * factorial(n - 1)


def grow(items, value):
    items.append(value)
    return len(items)


def doubled_then_plain(items):
    for item in items:
        yield item * 2
    yield from items
"""

# Each variable's type and first value. Those with none may be read while unbound.
VARIABLES = {
    "i": ("int", "v.get_int(0)"),
    "j": ("int", "v.get_int(1)"),
    "include": ("int", "3"),
    "x": ("float", "v.get_double(2)"),
    "y": ("float", "v.get_double('y')"),
    "p": ("bool", "v.get_int(0) > 0"),
    "s": ("str", "v.get_str(4)"),
    "xs": ("ints", "[v.get_int(0), 4, v.get_int(1)]"),
    "zs": ("ints", "[1, -1]"),
    "ys": ("floats", "[v.get_double(2), 0.5]"),
    "d": ("dict", "{1: v.get_int(1), 2: 0}"),
    "seen": ("set", "{v.get_int(0), 2}"),
    "m": ("number", "0"),
    "o": ("any", "None"),
    "log": ("log", "[]"),
    "late": ("late", None),
}

LEAVES = {
    "int": ["<int!>"] * 9 + ["<small>"] * 4 + ["LIMIT", "-7", "2147483648"],
    "small": ["0", "1", "2", "3", "-1", "-2", "5"],
    "nonzero": ["2", "3", "-2", "7", "(<int!> or 1)", "(<int!> or -3)", "<int!>"],
    "index": ["0", "-1", "1", "(<int!> % 2)", "0", "-1", "-2"],
    "float": ["<float!>"] * 7 + ["0.5", "-2.25", "3.0", "RATE", "0.1", "-0.0", "math.pi"],
    "bool": ["<bool!>", "<bool!>", "True", "False", "(<int!> < <int!>)"],
    "str": ["<str!>", "<str!>", "'a'", "'é1'", "''", "NAME", "'12'", "v.id()"],
    "ints": ["<ints!>"] * 4 + ["[3, 1, 2]"],
    "floats": ["<floats!>"],
    "dict": ["<dict!>"],
    "set": ["<set!>"],
    "number": ["<number!>", "<number!>", "<int>", "<float>", "<bool>"],
    "any": ["<any!>", "<number>", "<str>", "None", "...", "2j"],
    "order": ["<", "<=", ">", ">=", "==", "!="],
    "ring": ["+", "-", "*"],
    "bits": ["&", "|", "^"],
    "division": ["//", "%"],
    "error": ["ZeroDivisionError", "ValueError", "KeyError", "IndexError", "LookupError"],
}

EXPRESSIONS = {
    "int": ["<int> <ring> <int>"] * 8
    + ["<int> <division> <nonzero>"] * 3
    + [
        "<int> <bits> <int>",
        "<int> << (<int> % 5)",
        "<int> >> (<int> % 70)",
        "<int> ** 2",
        "<small> ** (<int> % 4)",
        "-<int>",
        "+<int>",
        "~<int>",
        "<bool> + <bool>",
        "<int> * <bool>",
        "-<bool>",
        "<int> if <test> else <int>",
        "<int> or <int>",
        "<int> and <int> and <int>",
        "<int!> + (<int!> := <int>) + <int!>",
        "abs(<int>)",
        "min(<int>, <int>)",
        "max(<int>, <int>, <int>)",
        "int(<float>)",
        "int(<bool>)",
        "int(v.id())",
        "int(context.get_config('n'))",
        "round(<float>)",
        "math.floor(<float>)",
        "math.ceil(<number>)",
        "math.gcd(<int>, <int>)",
        "divmod(<int>, <nonzero>)[<index>]",
        "pow(<int>, 2)",
        "<int!>.bit_length()",
        "len(<ints>)",
        "len(<str>)",
        "len(<dict>)",
        "len(<set>)",
        "sum(<ints>)",
        "sum(<ints>, <int>)",
        "min(<ints>)",
        "max(<ints>, default=<int>)",
        "max(<ints>, key=lambda e: e % 3)",
        "<ints>[<index>]",
        "<ints!>.pop()",
        "<ints>.count(<int>)",
        "PRIMES[<int> % 4]",
        "WEIGHTS['b']",
        "<dict>[<int> % 2 + 1]",
        "<dict>.get(<int>, <int>)",
        "<dict!>.setdefault(<int>, <int>)",
        "<dict!>.pop(<int>, 0)",
        "max(<dict!>, key=lambda e: e % 2)",
        "sum(<dict>.values())",
        "<str>.find(<str>)",
        "sum(e * <int!> for e in <ints> if e <order> <small>)",
        "sum(e * f for e in range(<int> % 4) for f in range(e))",
        "sum(e.get_int(0) for e in v.outgoing_edges(0))",
        "v.incoming_edges('e').size() - <int>",
        "context.get_total_vertices_num() - <int>",
        "(lambda e, f=2: e * f - <int!>)(<int>)",
        "collections.Counter(<ints>)[<int>]",
        "noted_int(<log!>, <int>)",
        "noted_int(<log!>, <int>) <ring> noted_int(<log!>, <int>)",
        "<ints!>[0] + grow(<ints!>, <int>) * len(<ints!>)",
        "clamp(<int>)",
        "clamp(high=noted_int(<log!>, <int>), value=noted_int(<log!>, <int>))",
        "clamp(*(<int>, -1), **{'high': 9})",
        "factorial(<int> % 6)",
        "max(doubled_then_plain(<ints>), default=0)",
    ],
    "float": ["<float> <ring> <float>"] * 4
    + [
        "<float> <ring> <int>",
        "<int> <ring> <float>",
        "<int> / <nonzero>",
        "<float> / <nonzero>",
        "<number> / (<float> or 4.0)",
        "<float> <division> <nonzero>",
        "<int> <division> (<float> or 1.5)",
        "<float> ** 2",
        "abs(<float>) ** 0.5",
        "2.0 ** <small>",
        "-<float>",
        "<float> if <test> else <float>",
        "<float> or <float>",
        "float(<number>)",
        "float('inf') if <test> else 1e999 - <float>",
        "float(context.get_config('ratio'))",
        "abs(<float>)",
        "min(<float>, <float>)",
        "max(<float>, <float>)",
        "round(<float>, 1)",
        "sqrt(abs(<float>))",
        "math.sqrt(<number>)",
        "math.log(abs(<number>) + 1)",
        "math.log(abs(<int>) + 1, 2)",
        "math.exp(<float>)",
        "math.sin(<float>)",
        "math.fabs(<int>)",
        "math.pow(<float>, <small>)",
        "math.copysign(<float>, <float>)",
        "math.hypot(<float>, <int>)",
        "<floats>[<index>]",
        "sum(<floats>, 0.0)",
        "min(<floats>)",
        "max((e.get_double(1) for e in v.outgoing_edges('e')), default=<float>)",
        "noted_float(<log!>, <float>)",
    ],
    "bool": ["<int> <order> <int>"] * 3
    + [
        "<float> <order> <float>",
        "<int> <order> <float>",
        "<number> <order> <number>",
        "<int> <order> <int> <order> <number>",
        "<int> < noted_int(<log!>, <int>) < noted_int(<log!>, <int>)",
        "<str> <order> <str>",
        "v.id() == <str>",
        "(<int>, <float>) <order> (<int>, <float>)",
        "<ints> <order> <ints>",
        "<bool> == <bool>",
        "<bool> <bits> <bool>",
        "not <test>",
        "<bool> and <bool> and <bool>",
        "<bool> or <bool> or <bool>",
        "bool(<test>)",
        "<number> in <ints>",
        "<int> not in <dict>",
        "<number> in <dict>",
        "<int> in <set>",
        "<int> in (1, 2, <int>)",
        "<int> in range(<small>, <int>)",
        "<str> in <str>",
        "<any!> is None",
        "<any!> is not None",
        "<any> == <any>",
        "isinstance(<number>, int)",
        "math.isnan(<float>)",
        "math.isinf(<number>)",
        "<str>.startswith(<str>)",
        "any(e > <int!> for e in <ints>)",
        "all(noted_int(<log!>, e) for e in <ints>)",
    ],
    "test": ["<bool>"] * 6
    + ["<int>", "<float>", "<str>", "<ints>", "<dict>", "<any>", "<test> and <test>"]
    + ["<test> or <test>"],
    "number": [
        "<number> <ring> <number>",
        "<number> <division> <nonzero>",
        "<int> if <test> else <float>",
        "<int> or <float>",
        "<bool> and <int>",
        "min(<int>, <float>)",
        "max(<number>, <number>)",
        "abs(<number>)",
        "-<number>",
        "(<int> or 2) ** <small>",
        "sum(<floats>)",
        "sum(e for e in <floats> if e > <float!>)",
        "[<int>, <float>][<index>]",
    ],
    "str": [
        "<str> + <str>",
        "<str> * (<int> % 3)",
        "str(<number>)",
        "repr(<any>)",
        "<str>[<small>:]",
        "<str>[::-1]",
        "(<str> + 'z')[0]",
        "<str>.upper()",
        "<str> or <str>",
        "<str> if <test> else <str>",
        "f'{<int!>}:{<float!>}:{<bool!>}'",
        "f'{<float!>:.2f}{<str!>!r:>6}{<int!>:03d}'",
        "'%s/%d' % (<number>, <int>)",
        "','.join(str(e) for e in <ints>)",
        "min(<str>, <str>)",
        "context.get_config('n')",
    ],
    "ints": [
        "[<int>, <int>]",
        "[<int>] * (<int> % 3 + 1)",
        "[*<ints>, <int>]",
        "<ints> + <ints>",
        "<ints>[<small>:] + [0]",
        "<ints>[::-1]",
        "<ints>.copy()",
        "sorted(<ints>)",
        "sorted(<ints>, key=lambda e: -e % 5, reverse=<bool>)",
        "sorted(<set>)",
        "list(<dict>)",
        "list(range(<small>, <int> % 4 + 6, 2))",
        "[i * 2 - <int!> for i in <ints>]",
        "[e + f for e in <ints> for f in (0, 1) if e != f]",
        "[int(e.vertex().id()) for e in v.outgoing_edges(0)] + [1]",
        "<ints> if <test> else <ints>",
    ],
    "floats": ["[<float>, <float>]", "[e / 2 for e in <ints>]", "<floats> + [<float>]"],
    "dict": [
        "{1: <int>, 2: <int>, <int>: <int>}",
        "{e: e * <int!> for e in range(3)}",
        "{**<dict>, <int>: 1}",
        "dict(<dict>)",
    ],
    "set": ["{<int>, <int>}", "set(<ints>)", "{e % 3 for e in <ints>}", "<set> <bits> <set>"],
    "any": ["(<int>, <str>)", "(<any>,)", "<any> or <any>", "<dict>.get(<int>)", "[<any>]"],
}

SIMPLE_STATEMENTS = (
    ["<int!> = <int>"] * 8
    + ["<float!> = <float>"] * 5
    + ["<number!> = <number>", "<bool!> = <bool>", "<str!> = <str>"] * 2
    + [
        "<ints!> = <ints>",
        "<floats!> = <floats>",
        "<dict!> = <dict>",
        "<set!> = <set>",
        "<any!> = <any>",
        "<bool!> = not <test>",
        "<bool!> = <any!> is None and <number!> is not None",
        "<int!> <ring>= <int>",
        "<int!> <division>= <nonzero>",
        "<int!> <bits>= <int>",
        "<float!> <ring>= <number>",
        "<number!> += <float>",
        "<number!> /= <nonzero>",
        "<str!> += <str>",
        "<ints!> += [<int>]",
        "<int!> = <number!> = <int>",
        "<int!>, <int!> = <int>, <int>",
        "<int!>, <float!> = <int>, <float>",
        "<int!>, <int!> = halves(<int>)",
        "<int!>, *<ints!> = [<int>, 1] + <ints>",
        "<int!>, <ints!>[<int!> % 2] = <int>, <int>",
        "<int!>: int = <int>",
        "<number!>: float = <int>",
        "<ints!>[<index>] = <int>",
        "<ints!>[noted_int(<log!>, <index>)] += noted_int(<log!>, <int>)",
        "<dict!>[noted_int(<log!>, <int>)] = noted_int(<log!>, <int>)",
        "<dict!>[<int>] = <dict!>.get(<int>, 0) + 1",
        "<ints!>[1:] = <ints>",
        "<ints!>.append(<int>)",
        "<ints!>.extend(<ints>)",
        "<ints!>.sort()",
        "<ints!>.reverse()",
        "<floats!>.append(<float>)",
        "<set!>.add(<int>)",
        "<set!>.discard(<int>)",
        "heapq.heappush(<ints!>, <int>)",
        "heapq.heapify(<ints!>)\n<int!> = heapq.heappop(<ints!>)",
        "del <ints!>[<index>]",
        "<dict!>[9] = 0\ndel <dict!>[9]",
        "assert <test> or <test> or <test>, 'fails'",
        "pass",
    ]
)

COMPOUND_STATEMENTS = ["if <test>:\n<block>", "if <test>:\n<block>\nelse:\n<block>"] * 2 + [
    "if <test>:\n<block>\nelif <test>:\n<block>\nelse:\n<block>",
    "for <int!> in range(<int> % 4):\n<loop>",
    "for <int!> in range(3, <small>, -1):\n<loop>\nelse:\n<block>",
    "for <int!> in <ints>[:3]:\n<loop>",
    "for <int!> in <ints!>:\n    if len(<ints!>) + len(xs) + len(zs) > 20:\n        break\n<loop>",
    "for <float!> in (<float>, 1.0):\n<loop>",
    "for <int!>, <float!> in enumerate(<floats>[:2]):\n<loop>",
    "for <int!>, <float!> in zip(<ints>, [0.5, <float>]):\n<loop>",
    "for <int!>, <int!> in <dict>.items():\n<loop>",
    "for edge in v.outgoing_edges(0):\n    <int!> += edge.get_int(0)\n<loop>",
    "for <counter> in range(<int> % 3):\n    <late!> = <float>\n<number!> = <late!>",
    "<counter> = 0\nwhile <counter> < 3 and <test>:\n    <counter> += 1\n<loop>",
    "<counter> = 2\nwhile <counter>:\n    <counter> -= 1\n<loop>\nelse:\n<block>",
    "if <test> or <test>:\n    <late!> = <float>\n<float!> = <late!>",
    "<late!> = <float>\nif <test> and <test>:\n    del <late!>\n<float!> = <late!>",
    "if <test> and <test>:\n    raise <error>('raised')",
    "if <test>:\n    return 'early ' + str(<number>)",
    "try:\n<block>\nexcept <error>:\n<block>",
    "try:\n    <int!> = <int> // <int>\nexcept ZeroDivisionError:\n<block>\nelse:\n<block>",
    "try:\n<block>\nfinally:\n<block>",
    "try:\n    <int!> = int(<str>)\nexcept (KeyError, ValueError) as error:\n"
    "    <str!> = type(error).__name__",
    "try:\n    if <test>:\n        raise <error>(<int>)\n<block>\n"
    "except (LookupError, ValueError):\n<block>\nfinally:\n    <int!> += 1",
    "with contextlib.suppress(<error>):\n    <int!> = <dict>[<int>]\n<block>",
    "import math as maths\n<float!> = maths.fabs(<float>)",
    "from math import floor\n<int!> = floor(<float>)",
    "heap = [(<float>, <int>)]\nheapq.heappush(heap, (<float>, <int>))\n"
    "<float!>, <int!> = heapq.heappop(heap)",
    "queue = collections.deque(<ints>)\nqueue.append(<int>)\n<int!> = queue.popleft()",
    "alias = <ints!>\nalias.append(<int>)",
    "def bump(e):\n    nonlocal i\n    i = i - e\n    return e\n<int!> = i + bump(<int>) * i",
    "later = lambda: <int!> + 1\n<int!> = <int>\n<int!> = later()",
    "lazy = (e + <int!> for e in <ints>)\n<int!> = <int>\n<int!> = sum(lazy) + sum(lazy)",
]

LOOP_EXITS = ["if <test>:\n    break", "if <test>:\n    continue"]
