"""Python that the generated programs of tests/conformance do not write, against CPython itself."""

import pytest

from graft.engine import QueryError
from support.udf_cases import GRAPH, Cases, Raises, build

PRELUDE = """
import collections
import functools
import heapq
import itertools
import math as maths
import os.path
import sys
from collections import Counter, defaultdict, namedtuple
from operator import itemgetter

LOW, HIGH = -3, 3
FIRST, SECOND = range(2)
SIZE = 2
AREA = SIZE * SIZE
SIZE = 10
SQUARES = [n * n for n in range(5)]
NAMES = {1: "one", 2: "two"}
HUGE = 2**64 - 1
Point = namedtuple("Point", "first second")
square = lambda n: n * n
root = maths.sqrt

class Stuck(ValueError):
    "An exception of the program's own."

class Limits:
    EPSILON = 1e-3
    TWICE = 2 * EPSILON

class Wider(Limits):
    pass

def collect(item, seen=[]):
    seen.append(item)
    return len(seen)

def gather(first, *rest, scale=1, **named):
    return (first + sum(rest)) * scale, sorted(named)

@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def is_even(n):
    return True if n == 0 else is_odd(n - 1)

def is_odd(n):
    return False if n == 0 else is_even(n - 1)

def forever(n):
    return forever(n + 1) + 1

def maybe(n):
    if n > 0:
        return n

def fail(text):
    raise Stuck(text)

def countdown(n):
    while n:
        yield n
        n -= 1

def nothing():
    return
    yield

def swap(pair):
    return pair[1], pair[0]

def noted_pair(log):
    log.append(0)
    return len(log), 2

def either(item):
    if isinstance(item, str):
        return item + "!"
    return sum(item) if isinstance(item, list) else item + 1

ONE, MANY = lambda: 1, lambda n: [i for i in range(n)]
ACTIONS = {"square": square, "maybe": maybe}
"""

CONSTANTS = [
    "LOW, HIGH, FIRST, SECOND, SIZE, AREA, SQUARES[b], NAMES[b], Limits.TWICE, Wider.EPSILON",
    "HUGE, HUGE - 2**63, -2**63, 2**63 - 1, HUGE + a, 0x1ffffffffffffffffffffffffffffffffffff",
    "sys.maxsize, sys.float_info.max, maths.tau, -maths.inf, maths.nan, -0.0, 1e-320",
    "square(a), root(x), ACTIONS['square'](b), ACTIONS['maybe'](a), os.path.basename('a/b')",
    "Point(a, b).second, Point(a, b)[0], Point(a, x)",
    "SQUARES.append(a)\nreturn SQUARES, collect(1), collect(2)",
]

FUNCTIONS = [
    "gather(1, a, b, scale=b, include=0, z=1), fibonacci(30), is_even(10), maybe(a), maybe(b)",
    "log = []\npair = None\nif b:\n    pair = noted_pair(log)\nreturn pair, log",
    "either('a'), either(b), either([a, b]), ONE(), MANY(b)",
    "[f.__name__ for f in (maybe, gather, fibonacci)]",
    "forever(0)",
    "fail('no')",
    "try:\n    fail('no')\nexcept ValueError as error:\n    return error, type(error).__name__",
    "list(countdown(3)), list(nothing()), next(i for i in range(a, b) if i % 5 == 0)",
    "swap((a, x)), swap(swap(('t', b))), swap([1, 2])",
    "list(map(square, range(3))), sorted([(b, 1), (a, 2)], key=itemgetter(0))",
    "def add(n, /, m=b, *more, k=x, **rest):\n    return n + m + k, more, rest\n"
    "return add(1), add(1, 2, 3, k=0, q=1)",
    "def walk(n):\n    return 0 if n == 0 else 1 + walk(n - 1)\nreturn walk(50)",
    "def walk(n):\n    return walk(n)\nreturn walk(0)",
    "items = [a]\ndef grow():\n    items.append(b)\ngrow()\nreturn items[1], len(items)",
    "text = 'a'\ndef grow():\n    nonlocal text\n    text += 'b'\ngrow()\nreturn text",
    "def early():\n    return late\nearly()\nlate = 1",
    "[f() for f in [lambda: i for i in range(3)]]",
    "[f() for f in [lambda i=i: i for i in range(3)]]",
    "def echo():\n    got = yield 1\n    yield got * x\ng = echo()\nreturn next(g), g.send(b)",
    "try:\n    import no_such_module\nexcept ImportError:\n    no_such_module = None\n"
    "return no_such_module",
]

NUMBERS = [
    "total = 0\nfor i in range(b):\n    total += x\nother = 0\nfor i in range(z):\n    other += x\n"
    "return total, other, -other, other * -1, other // b, abs(total), round(total), int(total)",
    "n = x\nn = 2**53 + 1\nreturn n > 2.0**53, n == 2.0**53, n + 1, n - 0.0, n % 10, n / 1",
    "b ** a, b ** b, z ** z, a ** -b, pow(b, 10, 1000), divmod(a, b), divmod(x, -b)",
    "z ** a",
    "maths.log(z)",
    "maths.exp(1000 * x)",
    "maths.floor(x), maths.ceil(-x), maths.trunc(-x), maths.isclose(x, 2.5), maths.comb(5, b)",
    "maths.fsum(i / 10 for i in range(10)), maths.atan2(a, b), maths.degrees(x), maths.isfinite(x)",
    "int('ff', 16), int(' 12 '), float('1_0.5'), hex(a), ord('é'), round(x), round(a, -1)",
    "int('1.5')",
    "range(x if b else 1)",
    "[*range(b, a, -4)], [*range(a, b, b)], [*reversed(range(b))], [*range(b, a)]",
    "for i in range(a, b, z):\n    pass",
    "y = (a\n     + b // z\n     + 1)",
]

CONTAINERS = [
    "counts = defaultdict(int)\nfor i in (1, 2, 1):\n    counts[i] += b\ncounts[9]\n"
    "return dict(counts), max(counts, key=counts.get)",
    "sums = defaultdict(float)\nsums['k'] += x\nreturn sums['k'], sums['new'], len(sums)",
    "counts = Counter(i % 3 for i in range(7))\n"
    "return counts.most_common(1), counts[9], len(counts), Counter({1: 5}), Counter('aab')",
    "counts = defaultdict(int)\ncounts[1] += x\nreturn counts.get(3), 3 in counts, counts[2]",
    "items = [1, 2, 3]\nreturn items[slice(b)], items[[0, None][z]]",
    "groups = defaultdict(list)\ngroups[a].append(b)\nreturn dict(groups)",
    "d = {1: 2}\nfor k in d:\n    d[k + 1] = 0",
    "d = {'a': (1, x)}\nreturn [(k, n, y) for k, (n, y) in d.items()], d.get('b'), d['a'][1]",
    "{1: 2}[b]",
    "seen = set()\nseen.add(a)\nseen.add(a)\nreturn len(seen), a in seen, b in seen, seen",
    "heap = [(0, 'a')]\nheapq.heappush(heap, (-x, 'b'))\nheapq.heappush(heap, (0, ''))\n"
    "return [heapq.heappop(heap) for _ in range(3)]",
    "heap = [1]\nheapq.heappop(heap)\nheapq.heappop(heap)",
    "items = [1, 2, 3]\nitems.extend(i for i in [3, 4, 4] if i not in items)\n"
    "return items, items[a:b], items[b:], items[:-b], items.index(3), items[::b]",
    "items = [3, 1]\nother = items\nother.sort(reverse=True)\nitems += items\nreturn other",
    "items = [1, 2, 3]\nfor i in reversed(items):\n    items.clear()\nreturn i",
    "flags = [False] * 3\nflags[1] = a < 0 and b > 0\nflags.append(z > 0 or b > 0)\n"
    "return flags, sum(flags), sorted(flags)",
    "grid = [[0] * b for _ in range(b)]\ngrid[0][1] += x\nreturn grid",
    "list(enumerate('ab', 1)), list(zip(range(3), 'abc', [x, x])), dict(zip('ab', range(b)))",
    "[(i, p, q) for i, (p, q) in enumerate(zip([a, b], range(9)), start=b)]",
    "p, q = [1, 2, 3]",
    "min([])",
    "max('ab', 'c', key=len), min((b, 'x'), (b, 'a')), max([a, b], key=abs), min([], default=None)",
    "any(i * j == 2 for i in range(3) for j in range(3)), all(i for i in range(z))",
    "list(itertools.islice(itertools.count(b), 3)), collections.deque([1, 2], maxlen=1)",
    "empty = []\nfor item in empty:\n    return item.anything\nreturn empty, {}, (), set()",
]

TEXTS = [
    "text = ''\nfor c in 'héé':\n    text += c.upper()\nreturn text, len(text), text[1], text[1:]",
    "'é' > 'z', 'a' * b, '%5.1f|%s' % (x, [a]), '{}-{}'.format(a, b), 'a,b'.split(',')",
    "f'{a!r:>{b + 3}}{[x]}{None}{z > 0}{{}}', '$0 \"\\\\ \\n py_import'",
    "len('é'.encode()), 'é'.encode()[0], [c for c in b'ab'], 'é'.encode().decode()",
    "import zlib\nreturn zlib.crc32(str(a).encode())",
    "import hashlib\nh = hashlib.md5()\nh.update(str(a).encode())\nreturn h.hexdigest()",
    "raw = b.to_bytes(1, 'big')\nraw += b'a'\n"
    "return raw[:1] == b'\\2', b'a' in raw, len(b'c' + raw)",
]

NAMES = [
    "cdef = NULL = sizeof = new = int64_t = graft = mailbox = double = py_int = __x = range = b\n"
    "return cdef + NULL + sizeof + new + int64_t + graft + mailbox + double + py_int + __x + range",
    "größe = tmp = i = b\nreturn [größe + tmp + i for _ in [1]], dict(größe=1, cdef=2)",
    "(lambda include, b, type: include - b * type)(1, b=5, type=2), dict(NULL=1, sizeof=2)",
    "def f(int, /, new=1, SIZE=2, **more):\n    return int, new, SIZE, more\n"
    "return f(SIZE, new=a, SIZE=b, int=z)",
]

CONTROL = [
    "i = 0\nwhile sum(j for j in range(i)) < 5:\n    i += 1\nelse:\n    i = -i\nreturn i",
    "for i in range(3):\n    try:\n        continue\n    finally:\n        a += 1\nreturn a",
    "try:\n    try:\n        b // z\n    except ZeroDivisionError as error:\n"
    "        raise KeyError(b) from error\nexcept KeyError as error:\n    return error.__cause__",
    "try:\n    b // z\nexcept ZeroDivisionError:\n    raise",
    "try:\n    b // z\nexcept ZeroDivisionError as error:\n    pass\nreturn error",
    "import io\nwith io.StringIO('a') as p, io.StringIO('b') as q:\n    return p.read() + q.read()",
    "a = str(a)\na = a * 2\nb = [b]\nfor b in b:\n    b = b / 4\n    a += str(b)\nreturn a",
    "log = []\nfor i in range(2):\n    log.append(a)\n    a = 'next'\nreturn log",
    "try:\n    a = 'set'\n    b // z\nexcept ZeroDivisionError:\n    return a",
    "lazy = (a for _ in [1])\na = 'later'\nreturn list(lazy)",
    "for a in range(z):\n    pass\nelse:\n    return a",
    "del b\nreturn b",
    "try:\n    maths.exp(1000 * x)\nexcept:\n    return 'caught'",
    "None.foo",
    "(1, 2)[b]",
    "[None() if z else -'a' if z else 1][0]",
]

# CPython raises nothing here, so a handler that ran would give a wrong answer.
LIMITS = {
    "try:\n    b << 62\nexcept OverflowError:\n    pass": Raises("OverflowError", "b << 62"),
    "try:\n    int('9' * 20)\nexcept:\n    pass": Raises("OverflowError", "int('9' * 20)"),
    "try:\n    int(1e30)\nexcept BaseException:\n    pass": Raises("OverflowError", "int(1e30)"),
    "import contextlib\nwith contextlib.suppress(Exception):\n    a**0.5": Raises(
        "ValueError", "a**0.5"
    ),
    "try:\n    v.send(v, x)\nexcept ValueError:\n    pass": Raises("ValueError", "v.send(v, x)"),
}
# CPython's answer depends on whether two NaNs are one object.
LIMITS |= {
    f"n = x * float('nan')\ntry:\n    {test}\nexcept ValueError:\n    pass": Raises(
        "ValueError", test
    )
    for test in ["n in [x, n]", "n in (x, n)", "(n, a) < (n, b)", "sorted([(n, b), (n, a)])"]
}
DROPS_A_LIMIT = "try:\n    b << 62\nfinally:\n    return 1"

AGREEING = CONSTANTS + FUNCTIONS + NUMBERS + CONTAINERS + TEXTS + NAMES + CONTROL
CASES = Cases([*AGREEING, *LIMITS, DROPS_A_LIMIT], PRELUDE)


@pytest.fixture(scope="module")
def constructs(graftd):
    return build(graftd, CASES.source)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("body", AGREEING)
def test_a_construct_agrees_with_cpython(constructs, body):
    ours, cpython = CASES.compiled(constructs, body), CASES.interpreted(body)
    if getattr(cpython, "name", None) == "RecursionError":  # at any line of the cycle
        ours, cpython = ours.name, cpython.name
    assert ours == cpython


@pytest.mark.parametrize("body", LIMITS)
def test_no_handler_takes_an_error_that_cpython_would_not_raise(constructs, body):
    assert CASES.compiled(constructs, body) == LIMITS[body]


def test_a_limit_that_was_dropped_still_ends_the_query(constructs):
    with pytest.raises(QueryError, match="the error was ignored"):
        constructs.run(GRAPH, {"case": CASES.numbers[DROPS_A_LIMIT]})


def test_every_query_starts_with_fresh_constants(constructs):
    body = CONSTANTS[-1]
    assert {CASES.compiled(constructs, body) for _ in range(10)} == {CASES.interpreted(body)}
