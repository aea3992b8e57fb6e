"""Classes that Python makes for each query, against CPython itself."""

import pytest

from support.udf_cases import Cases, build

PRELUDE = """
import abc
import functools
import heapq
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, IntEnum, auto
from typing import ClassVar, NamedTuple

START = 3

@dataclass(order=True)
class Item:
    "A record."
    key: int
    score: float = 0.5 * START
    tags: list = field(default_factory=list, compare=False)
    made: ClassVar[int] = 0

    def __post_init__(self):
        type(self).made += 1

    @classmethod
    def decode(cls, text):
        key, score = text.split(":")
        return cls(int(key), float(score))

    def encode(self):
        return f"{self.key}:{self.score}"

    @staticmethod
    def half(n):
        return n / 2

@dataclass(frozen=True)
class Vector:
    x: float
    y: float = 0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

ORIGIN = Vector(0)

class Colour(Enum):
    RED = auto()
    BLUE = auto()
    CRIMSON = RED

    def other(self):
        return Colour.BLUE if self is Colour.RED else Colour.RED

class State(IntEnum):
    IDLE, BUSY = range(2)

class Way(Flag):
    IN = 1
    OUT = 2
    BOTH = IN | OUT

class Route(NamedTuple):
    length: float
    last: int = -1

class Sets:
    def __init__(self, n):
        self.parent = list(range(n))
        self.__count = n

    def find(self, i):
        return i if self.parent[i] == i else self.find(self.parent[i])

    def union(self, i, j):
        self.parent[self.find(i)] = self.find(j)
        self.__count -= 1

    def size(self):
        return self.__count

    def __iter__(self):
        yield from self.parent

class Stuck(ValueError):
    def __init__(self, n):
        super().__init__(f"stuck at {n}")

class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    def describe(self):
        return f"{type(self).__name__} {self.area()}"

class Square(Shape):
    _side = 1

    @property
    def side(self):
        return self._side

    @side.setter
    def side(self, new):
        self._side = abs(new)

    @functools.cached_property
    def endless(self):
        return self.endless

    def __eq__(self, other):
        return other == self

    def area(self):
        return self.side**2

    def describe(self):
        return "a " + super().describe()

class Keeper:
    def __iadd__(self, items):
        self.items = items
        return self

class Settings:
    ROUNDS = 1

def raise_rounds(settings):
    settings.ROUNDS += 1
"""

CASES = Cases(
    [
        "Item(a), Item.half(a), Item(1).half(b), Item.made, replace(Item(key=1, score=x), key=b)",
        "Item.decode(Item(a, x).encode())",
        "one = same = Item(a)\none.score += 1\none.tags.append(b)\nreturn same, Item(b).tags",
        "heap = [Item(b)]\nheapq.heappush(heap, Item(a))\nreturn heapq.heappop(heap)",
        "Item()",
        "sum([Vector(1), Vector(x, b)], ORIGIN), {Vector(1): 2}[Vector(1)]",
        "ORIGIN.x = 2",
        "Colour(b), Colour['RED'].other(), list(Colour), Colour.CRIMSON, Colour.RED == 1",
        "State.BUSY + b, State(z) is State.IDLE, [5, 6][State.BUSY], State.BUSY if b else 0",
        "State(a)",
        "Way.IN in Way.BOTH, Way.IN | Way.OUT",
        "length, last = min([Route(x), Route(1, a)])\nreturn length, last, Route(x).last",
        "sets = Sets(4)\nsets.union(0, b)\nsets.union(b, 3)\nreturn sets.size(), list(sets)",
        "try:\n    raise Stuck(a)\nexcept Stuck as error:\n    return error",
        "square = Square()\nsquare.side = a\nsquare.side += 1\nreturn square.describe()",
        "items, keeper = [a], Keeper()\nkeeper += items\nitems.append(b)\nreturn keeper.items",
        "Shape()",
        "try:\n    Square().endless\nexcept RecursionError:\n    return 1",
        "try:\n    Square() == Square()\nexcept RecursionError:\n    return 1",
        "before = Settings.ROUNDS\nraise_rounds(Settings)\nreturn before, Settings.ROUNDS",
    ],
    PRELUDE,
)


@pytest.fixture(scope="module")
def classes(graftd):
    return build(graftd, CASES.source)


@pytest.mark.full
@pytest.mark.parametrize("body", CASES.numbers)
def test_a_class_agrees_with_cpython(classes, body):
    assert CASES.compiled(classes, body) == CASES.interpreted(body)
