"""What the decorators send. It is run as Python here, and must mean what the live code means."""

import collections
import dataclasses
import enum
import functools
import heapq as hq
import math
import runpy
from collections.abc import Callable
from math import sqrt as root
from random import random
from typing import NamedTuple

import numpy as np
import pytest

import graft
from graft.capture import Capture, is_standard
from graft.diagnostics import Diagnostic
from graft.excerpts import find_definition, namespace_of, values_of

TABLE = {"a": (1,), "b": [math.inf, -0.0, b"\0'"], 3: {2, 1}, None: frozenset(), 4: set()}
SCALE = np.float64(0.5)
ARRAY = np.arange(3)
double = lambda x: x * 2  # noqa: E731


def even(n):
    return n == 0 or odd(n - 1)


def odd(n):
    return n != 0 and even(n - 1)


is_even = even
Scores = Callable[[str], float]
Span = collections.namedtuple("Span", "low high", defaults=[9])


class Settings:
    ROUNDS = 1
    LOW, HIGH = range(2)


class Stuck(ValueError):
    pass


class State(enum.Enum):
    IDLE = enum.auto()


class Route(NamedTuple):
    length: float = math.pi

    def twice(self):
        return double(self.length)


@dataclasses.dataclass
class Item:
    key: int = dataclasses.field(default=1, compare=False)


def doubled(function):
    return functools.wraps(function)(lambda n: 2 * function(n))


twice_odd = doubled(odd)


def capture(function):
    excerpt = find_definition(function)
    used = values_of(excerpt.free_names(), namespace_of(function))
    return Capture(lambda each: not is_standard(each)).module(excerpt, used)


def test_the_captured_module_computes_what_the_live_function_does():
    offset = 7

    def live():
        text = """first
        second"""
        return TABLE, SCALE, root(offset), hq.nsmallest(1, [2, 1]), double(4), is_even(6), text

    rebuilt = {}
    exec(capture(live).text, rebuilt)
    assert rebuilt["live"]() == live()
    assert "ARRAY" not in rebuilt


def test_classes_are_sent_with_their_present_constants(monkeypatch):
    def live():
        made = Span(1), Stuck("no"), State.IDLE, Route().twice(), Item() == Item(2), random() < 1
        return repr(made), Settings.ROUNDS, Settings.HIGH

    monkeypatch.setattr(Settings, "ROUNDS", 5)
    monkeypatch.setattr(Settings, "HIGH", 6)
    rebuilt = {"__name__": __name__}
    exec(capture(live).text, rebuilt)
    assert rebuilt["live"]() == live()


def test_a_type_that_only_annotates_need_not_be_sent():
    def live(scores: Scores):
        return scores

    assert capture(live).text.count("Scores") == 1


def test_a_wrapper_that_the_source_does_not_show_is_an_error():
    def live():
        return twice_odd(1)

    with pytest.raises(graft.CompileError, match="is wrapped by a call"):
        capture(live)


def test_a_position_leads_back_to_the_file():
    def live():
        return odd(1)

    listing = capture(live)
    sent = listing.text.splitlines().index("    return odd(1)") + 1
    found = listing.locate(Diagnostic("error", "c", "m", "x.py", sent, 12, sent, 15))
    assert (found.file, found.line) == (__file__, live.__code__.co_firstlineno + 1)
    assert found.source_line[found.column - 1 : found.end_column - 1] == "odd"


def test_a_value_with_no_source_is_an_error_at_its_use():
    def live():
        return ARRAY[0]

    with pytest.raises(graft.CompileError, match="`ARRAY` .*ndarray") as caught:
        capture(live)
    (fault,) = caught.value.diagnostics
    assert (fault.line, fault.column) == (live.__code__.co_firstlineno + 1, 16)


def test_one_name_with_two_values_is_an_error():
    def make(step):
        def helper():
            return step

        return helper

    step, helper = 1, make(2)

    def live():
        return helper() + step

    with pytest.raises(graft.CompileError, match="`step` has another value"):
        capture(live)


def test_a_default_is_sent_as_it_was_computed():
    limit = 1

    def helper(n=limit, *, m=limit * 10):
        return n + m + limit

    def live():
        return helper()

    limit = 100
    rebuilt = {}
    exec(capture(live).text, rebuilt)
    assert rebuilt["live"]() == live() == 111


def test_a_class_with_no_source_is_refused(tmp_path):
    text = "import graft\n@graft.pregel('int', 'int')\nclass P:\n    def Init(v, c): pass\n"
    (tmp_path / "p.py").write_text(f"exec({text!r})\n")
    with pytest.raises(graft.InputError, match="give its text to graft.compile_udf"):
        runpy.run_path(str(tmp_path / "p.py"))


CONFIG = {"damping": 0.85, "password": "hunter2", "db": {"port": 1, "token": "hunter3"}}


def test_only_the_keys_that_are_read_are_sent():
    def live():
        return CONFIG["damping"], CONFIG["db"]["port"], CONFIG.get("absent", 2)

    text = capture(live).text
    assert "hunter" not in text
    rebuilt = {}
    exec(text, rebuilt)
    assert rebuilt["live"]() == live()


class Service:
    rate = 0.5
    token: str = "hunter" + "4"


def port_of(scale, config):
    database = config["db"]
    return scale * database["port"]


def depth_of(tree):
    return 1 + depth_of(tree["below"]) if "below" in tree else 0


TREE = {"below": {"below": {"below": {}}}}


def test_what_is_read_is_followed_through_locals_helpers_and_classes():
    def live():
        config = CONFIG
        ports = port_of(2, config), port_of(config=CONFIG, scale=3)
        return config["damping"], ports, Service.rate, depth_of(TREE)

    text = capture(live).text
    assert "hunter" not in text
    rebuilt = {}
    exec(text, rebuilt)
    assert rebuilt["live"]() == live() == (0.85, (2, 3), 0.5, 3)


def test_a_class_that_is_read_by_a_computed_name_is_sent_whole():
    def live():
        return getattr(Service, "tok" + "en")

    rebuilt = {}
    exec(capture(live).text, rebuilt)
    assert rebuilt["live"]() == "hunter4"


def test_a_dict_that_is_read_as_a_whole_is_sent_as_one():
    def live(key):
        return CONFIG["damping"], CONFIG[key], len(CONFIG)

    rebuilt = {}
    exec(capture(live).text, rebuilt)
    assert rebuilt["live"]("db") == live("db")
