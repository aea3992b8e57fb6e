"""A generated program on `engine="python"`, with the stated differences from CPython allowed for.

The source is rewritten to call the functions of `Watch`, which note where we may differ.
"""

import ast
import itertools
import math
import sys
from dataclasses import dataclass, field

from differential import graph
from graft import engine
from support.udf_hosts import PythonHost

PYTHON = PythonHost(1)
FILENAME = "<graft> udf.py"


class TooLarge(BaseException):
    """The program's values explode, so it is no use as a test."""


@dataclass(frozen=True)
class Raised:
    name: str
    line: int


TWO_NANS = Raised("two NaNs are compared", 0)


@dataclass
class Watch:
    """One query's outcomes, each a value or a Raised: CPython's, and those of our limits."""

    cpython: set = field(default_factory=set)
    limits: set = field(default_factory=set)
    order: int = 0
    order_count: int = 1
    current = None

    def allows(self, outcome):
        return outcome in self.cpython or outcome in self.limits

    def value(self, value, line):
        if isinstance(value, (str, list)) and len(value) > 2000:
            raise TooLarge
        if isinstance(value, (list, tuple, dict)):
            for item in value.values() if isinstance(value, dict) else value:
                self.value(item, line)
        if isinstance(value, float) and math.isnan(value):
            self.limits.add(TWO_NANS)
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            if value.bit_length() > 2000:
                raise TooLarge
            self.limits.add(Raised("OverflowError", line))
        return value

    def sum(self, line, items, start=0):
        taken = []
        for item in items:
            taken.append(item)
            self.value(sum(taken, start), line)
        return sum(taken, start)

    def inbox(self, messages, adding_lines):
        """Messages come in any order. They may be added to each other before a loop adds them."""
        if all(isinstance(message, int) for message in messages):
            for line in adding_lines:
                self.value(sum(messages), line)
        orders = list(itertools.permutations(messages))
        self.order_count = max(self.order_count, len(orders))
        return list(orders[self.order % len(orders)])


def statement(text, place):
    return ast.copy_location(ast.parse(text).body[0], place)


def watch_call(method, *arguments):
    return ast.Call(ast.Attribute(ast.Name("watch"), method), list(arguments), [])


class AddWatches(ast.NodeTransformer):
    def visit_Module(self, node):
        added = "from differential.allowances import Watch", "watch = Watch.current"
        self.generic_visit(node).body[:0] = [statement(text, node.body[0]) for text in added]
        return node

    def visit_FunctionDef(self, node):
        lines = sorted(lines_that_add_messages(node))
        self.generic_visit(node)
        if node.name == "Compute":
            asked = "v.id() == context.get_config('vertex')"
            text = f"messages = watch.inbox(messages, {lines}) if {asked} else messages"
            node.body.insert(0, statement(text, node))
        return node

    def visit_operation(self, node):
        return watch_call("value", self.generic_visit(node), ast.Constant(node.lineno))

    visit_BinOp = visit_UnaryOp = visit_operation

    def visit_Call(self, node):
        name = getattr(node.func, "id", None)
        if name == "sum":
            return watch_call("sum", ast.Constant(node.lineno), *self.generic_visit(node).args)
        return node if name == "pregel" else self.visit_operation(node)

    def visit_Assign(self, node):
        # Before 3.11.4, CPython's optimiser runs the stores of `a, a = 1, 2` in the wrong order.
        self.generic_visit(node)
        if isinstance(node.value, ast.Tuple):
            node.value = watch_call("value", node.value, ast.Constant(node.lineno))
        return node

    def visit_AugAssign(self, node):
        holder = node.target.value if isinstance(node.target, ast.Subscript) else node.target
        after = statement(f"watch.value({holder.id}, {node.lineno})", node)
        return [self.generic_visit(node), after]


def lines_that_add_messages(tree):
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.For))
    return {
        node.lineno
        for loop in loops
        if ast.unparse(loop.iter) == "messages"
        for node in ast.walk(loop)
        if isinstance(getattr(node, "op", None), ast.Add)
    }


def statement_lines(tree):
    nodes = (node for node in ast.walk(tree) if isinstance(node, (ast.stmt, ast.ExceptHandler)))
    return [node.lineno for node in nodes]


class Judge:
    def __init__(self, source):
        tree = AddWatches().visit(ast.parse(source))
        text = ast.unparse(tree)
        self._program = PYTHON.bundle(text)
        self._own_lines = dict(zip(statement_lines(ast.parse(text)), statement_lines(tree)))
        self.lines_run = set()

    def verdict(self, config):
        """For the vertex that the config names, with its messages in every order."""
        watch = Watch.current = Watch()
        while watch.order < watch.order_count:
            watch.cpython.add(self._outcome(config))
            watch.order += 1
        return watch

    def _outcome(self, config):
        sys.settrace(self._trace)
        try:
            return PYTHON.run(self._program, graph.GRAPH, **config)[int(config["vertex"])]
        except engine.QueryError as error:
            return Raised(error.kind, self._own_lines[error.line])
        finally:
            sys.settrace(None)

    def _trace(self, frame, _event, _argument):
        if frame.f_code.co_filename != FILENAME:
            return None
        self.lines_run.add(self._own_lines.get(frame.f_lineno))
        return self._trace
