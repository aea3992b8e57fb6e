"""What CPython makes of a generated program, with the stated differences allowed for."""

import ast
import itertools
import math
import sys
import traceback
from dataclasses import dataclass, field

from differential import graph

FILENAME = "<program>"


class TooLarge(BaseException):
    """The program's values explode, so it is no use as a test."""


@dataclass(frozen=True)
class Raised:
    name: str
    line: int


TWO_NANS = Raised("two NaNs are compared", 0)


@dataclass
class Verdict:
    """Each outcome is a vertex's value or a Raised. `allowed` adds our limits to CPython's own."""

    cpython: set = field(default_factory=set)
    allowed: set = field(default_factory=set)


class Sized(list):
    def size(self):
        return len(self)

    def empty(self):
        return not self


class Element:
    def __init__(self, names, values):
        self.properties = {**dict(enumerate(values)), **dict(zip(names, values))}

    def get_int(self, key):
        return self.properties[key]

    get_double = get_str = get_int


class Edge(Element):
    def __init__(self, other, values):
        super().__init__(graph.EDGE_PROPERTIES, values)
        self.other = other

    def vertex(self):
        return Vertex(self.other)


class Vertex(Element):
    def __init__(self, number):
        super().__init__(graph.VERTEX_PROPERTIES, graph.VERTICES[number])
        self.number = number
        self.result = None
        self.sent = []

    def id(self):
        return str(self.number)

    def outgoing_edges(self, _label):
        return Sized(Edge(to, rest) for start, to, *rest in graph.EDGES if start == self.number)

    def incoming_edges(self, _label):
        return Sized(Edge(start, rest) for start, to, *rest in graph.EDGES if to == self.number)

    def set_value(self, value):
        self.result = value

    def send(self, target, message):
        self.sent.append((target.number, message))

    def vote_to_halt(self):
        pass


@dataclass
class Context:
    config: dict
    step: int

    def superstep(self):
        return self.step

    def get_config(self, key):
        return self.config[key]

    def get_total_vertices_num(self):
        return len(graph.VERTICES)


class WatchIntegers(ast.NodeTransformer):
    """Passes each computed value through `watch`, and drops the import of GraphScope."""

    def watched(self, node):
        call = ast.Call(ast.Name("watch", ast.Load()), [node, ast.Constant(node.lineno)], [])
        return ast.copy_location(call, node)

    def visit_operation(self, node):
        return self.watched(self.generic_visit(node))

    visit_BinOp = visit_UnaryOp = visit_Call = visit_operation

    def visit_Assign(self, node):
        # Before 3.11.4, CPython's optimiser runs the stores of `a, a = 1, 2` in the wrong order.
        node = self.generic_visit(node)
        if isinstance(node.value, ast.Tuple):
            node.value = self.watched(node.value)
        return node

    def visit_AugAssign(self, node):
        holder = node.target.value if isinstance(node.target, ast.Subscript) else node.target
        value = ast.copy_location(ast.Name(holder.id, ast.Load()), node)
        return [self.generic_visit(node), ast.copy_location(ast.Expr(self.watched(value)), node)]

    def visit_ImportFrom(self, node):
        return None if node.module.startswith("graphscope") else node


def lines_that_add_messages(tree):
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.For))
    return {
        node.lineno
        for loop in loops
        if ast.unparse(loop.iter) == "messages"
        for node in ast.walk(loop)
        if isinstance(getattr(node, "op", None), ast.Add)
    }


class Oracle:
    def __init__(self, source):
        self.limits = set()
        self.lines_run = set()
        self.message_sums = lines_that_add_messages(ast.parse(source))
        tree = ast.fix_missing_locations(WatchIntegers().visit(ast.parse(source)))
        names = {"watch": self.watch, "sum": self.sum, "pregel": lambda **_: self.register}
        exec(compile(tree, FILENAME, "exec"), names)

    def register(self, program):
        self.program = program
        return program

    def watch(self, value, line):
        if isinstance(value, (str, list)) and len(value) > 2000:
            raise TooLarge
        if isinstance(value, (list, tuple, dict)):
            for item in value.values() if isinstance(value, dict) else value:
                self.watch(item, line)
        if isinstance(value, float) and math.isnan(value):
            self.limits.add(TWO_NANS)
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            if value.bit_length() > 2000:
                raise TooLarge
            self.limits.add(Raised("OverflowError", line))
        return value

    def sum(self, items, start=0):
        line = sys._getframe(1).f_lineno
        taken = []
        for item in items:
            taken.append(item)
            self.watch(sum(taken, start), line)
        return sum(taken, start)

    def trace(self, frame, _event, _argument):
        if frame.f_code.co_filename != FILENAME:
            return None
        self.lines_run.add(frame.f_lineno)
        return self.trace

    def compute(self, messages, number, context):
        vertex = Vertex(number)
        sys.settrace(self.trace)
        try:
            self.program.Compute(Sized(messages), vertex, context)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = [frame.lineno for frame in frames if frame.filename == FILENAME][-1]
            vertex.result = Raised(type(error).__name__, line)
        finally:
            sys.settrace(None)
        return vertex

    def allow_grouping(self, inbox):
        """Messages may be added to each other before a loop adds them, and overflow there."""
        if all(isinstance(message, int) for message in inbox):
            for line in self.message_sums:
                self.watch(sum(inbox), line)

    def judge(self, config):
        """Runs the vertex that the config names; one that waits for messages, in every order."""
        self.limits = set()
        number = int(config["vertex"])
        first = {each: self.compute([], each, Context(config, 0)) for each in graph.VERTICES}
        outcomes = {first[number].result}
        if outcomes == {None}:
            inbox = [m for vertex in first.values() for to, m in vertex.sent if to == number]
            outcomes = {
                self.compute(order, number, Context(config, 1)).result
                for order in itertools.permutations(inbox)
            }
            self.allow_grouping(inbox)
        return Verdict(outcomes, outcomes | self.limits)
