"""Forms that alias, store, send and then change composite values. Written as in grammar.py."""

PRELUDE = """\
import bisect
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from graft import Vertex, pregel

MASK = 2**64 - 1


class Hop(NamedTuple):
    cost: int
    to: Vertex | None


@dataclass
class Cell:
    count: int
    items: list[int]


@dataclass
class State:
    items: list[int]
    cell: Cell
    hop: Hop
    table: dict[int, list[int]] = field(default_factory=dict)
    marks: set[int] = field(default_factory=set)
    peers: set[Vertex] = field(default_factory=set)
    best: int | None = None
    log: list[int] = field(default_factory=list)


def grown(items, value):
    items.append(value)
    return items


def bump(cell):
    cell.count += 1
    return cell.count


def digest(items):
    total = 0
    for item in items:
        total = (total * 6364136223846793005 + item) & MASK
    return total % 1009


def first_tags(messages):
    return sorted([message[0] for message in messages])[:3]
"""

VARIABLES = {
    "i": ("int", "v.get_int(0) % 7"),
    "j": ("int", "int(v.id())"),
    "xs": ("ints", "state.items"),
    "zs": ("ints", "[1, int(v.id())]"),
    "c": ("cell", "state.cell"),
    "other": ("cell", "Cell(2, [3])"),
    "h": ("hop", "state.hop"),
    "d": ("table", "state.table"),
    "e": ("table", "{1: [4, 5]}"),
    "s": ("set", "state.marks"),
    "t": ("set", "{1, 2}"),
    "u": ("vertex", "v"),
    "q": ("queue", "deque([7, 8])"),
    "o": ("optional", "state.best"),
}

# How the last statements look at a variable of each kind.
DIGESTS = {
    "int": "{0}",
    "ints": "digest({0})",
    "cell": "{0}.count + digest({0}.items)",
    "hop": "{0}.cost + (0 if {0}.to is None else int({0}.to.id()))",
    "table": "digest([key + digest(items) for key, items in {0}.items()])",
    "set": "digest(sorted({0}))",
    "vertex": "int({0}.id())",
    "queue": "digest(list({0}))",
    "optional": "-1 if {0} is None else {0}",
}

LEAVES = {
    "int": ["<int!>", "<int!>", "0", "1", "3", "-2"],
    "key": ["0", "1", "1", "(<int!> % 3)"],
    "bool": ["<int!> > 2", "<optional!> is None"],
    "ints": ["<ints!>"] * 3 + ["state.items", "<cell!>.items", "[<int!>, 6]"],
    "cell": ["<cell!>", "<cell!>", "state.cell"],
    "hop": ["<hop!>", "state.hop"],
    "table": ["<table!>", "<table!>", "state.table"],
    "set": ["<set!>", "<set!>", "state.marks"],
    "vertex": ["<vertex!>", "v"],
    "optional": ["<optional!>", "None", "<int!>"],
}

EXPRESSIONS = {
    "int": [
        "<int> + <int>",
        "5 if <bool> else 2",
        "<int> if <bool> else 4",
        "len(<ints>)",
        "<ints>[-1]",
        "<ints>.count(<int>)",
        "<cell>.count",
        "bump(<cell>)",
        "<hop>.cost",
        "<hop>[0]",
        "len(<table>)",
        "len(<set>)",
        "sum(<set>)",
        "digest(<ints>)",
        "len(<queue!>)",
        "bisect.bisect_left(<ints>, <int>)",
        "<optional!> or <int>",
        "int(<vertex>.id())",
        "((<int> + 11) * 0x9E3779B97F4A7C15 & MASK) >> 58",
        "<int> * 2**62 * 12 % 101",
        "len('a b  c'.split()) + int(f'{<int!>},4'.split(',')[0])",
    ],
    "bool": [
        "<bool> and <bool>",
        "[<bool> or <bool>, <bool>][-1]",
        "<ints> == <ints>",
        "<ints> < <ints>",
        "(<key>, <ints>) >= (<key>, <ints>)",
        "<cell> == <cell>",
        "<hop> == <hop>",
        "<hop>.to is None",
        "<key> in <table>",
        "<int> in <set>",
        "<set> <= <set>",
        "<set>.isdisjoint(<set>)",
        "<vertex> < <vertex>",
        "<vertex> in state.peers",
        "<optional!> == <int>",
        "(<int>, <vertex>) < (<int>, <vertex>)",
    ],
    "ints": [
        "list(<ints>)",
        "<ints>[1:]",
        "<ints>[:2] + <ints>[:2]",
        "grown(<ints>, <int>)",
        "<cell>.items",
        "<table>.setdefault(<key>, <ints>)",
        "<table>.get(<key>, <ints>)",
        "sorted(<set>)",
        "sorted(<ints>, reverse=True)",
        "<ints> if <bool> else <ints>",
        "list(<queue!>)",
    ],
    "cell": [
        "Cell(<int>, <ints>)",
        "Cell(items=<ints>, count=<int>)",
        "<cell> if <bool> else <cell>",
    ],
    "hop": ["Hop(<int>, <vertex>)", "Hop(<int>, None)", "<hop>._replace(cost=<int>)"],
    "table": ["{<key>: <ints>}", "dict(<table>)", "<table>.copy()", "<table> | <table>"],
    "set": ["<set> | <set>", "<set> & <set>", "<set> - <set>", "<set> ^ <set>", "set(<ints>)"],
    "vertex": [
        "min(<vertex>, <vertex>)",
        "max([edge.vertex() for edge in v.outgoing_edges(0)], default=v)",
        "min(state.peers, default=v)",
    ],
}

SIMPLE_STATEMENTS = [
    "<int!> = <int>",
    "<ints!> = <ints>",
    "<cell!> = <cell>",
    "<hop!> = <hop>",
    "<table!> = <table>",
    "<set!> = <set>",
    "<vertex!> = <vertex>",
    "<optional!> = <optional>",
    "<ints>.append(<int>)",
    "<ints>.append(<int>)",
    "<ints>.insert(<int>, <int>)",
    "<ints>[0] = <int>",
    "<ints!> += [<int>]",
    "<ints>[<key>:<int>] = <ints>",
    "del <ints>[<int>:]",
    "bisect.insort(<ints>, <int>)",
    "<int!>, *<ints!> = <ints>",
    "<table!> |= <table>",
    "<ints>.reverse()",
    "<ints>.sort()",
    "<cell>.count += <int>",
    "<cell>.items = <ints>",
    "<table>[<key>] = <ints>",
    "<table>.setdefault(<key>, []).append(<int>)",
    "<table>.pop(<key>, [0]).append(1)",
    "<set>.add(<int>)",
    "<set>.discard(<int>)",
    "<set!> |= <set>",
    "<set!> -= <set>",
    "<set>.update(<ints>)",
    "<queue!>.append(<int>)",
    "<queue!>.appendleft(<int>)",
    "<int!> = <queue!>.popleft()",
    "state.items = <ints>",
    "state.cell = <cell>",
    "state.hop = <hop>",
    "state.table = <table>",
    "state.marks = <set>",
    "state.best = <optional>",
    "state.peers.add(<vertex>)",
    "state.log.append(<int>)",
    "state.log.append(1 if <bool> else 0)",
    "<ints!>, <cell!>.items = <ints>, <ints>",
    *["SEND"] * 5,
]

COMPOUND_STATEMENTS = [
    "if <bool>:\n<block>",
    "if <bool>:\n<block>\nelse:\n<block>",
    "for <int!> in <ints>[:2]:\n<loop>",
    "for <ints!> in list(<table>.values())[:2]:\n<loop>",
]

LOOP_EXITS = ["if <bool>:\n    break", "if <bool>:\n    continue"]

# Each kind of payload, and its type.
PAYLOADS = {
    "ints": "list[int]",
    "cell": "Cell",
    "table": "dict[int, list[int]]",
    "set": "set[int]",
    "hop": "Hop",
    "optional": "int | None",
}

# A test of identity makes Python objects of both sides, and of all that they meet.
IDENTITY_TEST = "state.log.append(int(<ints> is <ints>) + 2 * (<cell> is <cell>))"

# The tag is unique, so that a receiver can read its messages in one order.
SENDS = [
    "sent += 1\nv.send(<vertex>, (sent * 8 + int(v.id()), PAYLOAD))",
    "sent += 1\nv.send(1 + <int> % 5, (sent * 8 + int(v.id()), PAYLOAD))",
    "sent += 1\nnote = (sent * 8 + int(v.id()), PAYLOAD)\n"
    "for edge in v.outgoing_edges(0):\n    v.send(edge.vertex(), note)",
]
