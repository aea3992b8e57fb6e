"""Whole Pregel programs over composite values, many to a module."""

import ast
import re
import textwrap
from typing import NamedTuple

from differential import composite_grammar as grammar
from differential.programs import Function

PROGRAM = """
@pregel{types}
class Programs:
    case: int

    @staticmethod
    def Init(v, context):
        v.set_value(State([int(v.id()), 2], Cell(0, [5]), Hop(1, None)))

    @staticmethod
    def Compute(messages, v, context):
        case = context.params.case
{calls}
        if context.superstep() >= 2:
            v.vote_to_halt()
"""

# What every program does is in helpers, which are compiled once.
LOG = "def log_{kind}(state, value):\n    state.log.append({digest})\n"
READ = "state.log.append(digest_of_{kind}s(messages))\n"
DIGEST_OF_ALL = "def digest_of_{kind}s(notes):\n    return sum({digest} for _, value in notes)\n"

RECEIVE = """\
for tag in first_tags(messages):
    for number, payload in messages:
        if number == tag:
            {name} = payload
{block}
"""


class Shape(NamedTuple):
    """What the programs of one module share, since a module has one type of message."""

    payload: str
    is_declared: bool
    changes_messages: bool
    has_objects: bool = False


class Step(Function):
    """What a vertex does in each superstep: it works on what came, and may send twice."""

    grammar = grammar

    def __init__(self, random, shape):
        self.payload = payload = shape.payload
        super().__init__(random)
        name = self.variable(payload)
        if not shape.changes_messages:
            self.body = READ.format(kind=payload) + self.body
        else:
            block = textwrap.indent(self.block(2, nesting=0), " " * 12)
            self.body = RECEIVE.format(name=name, block=block) + self.body
        self.body += f"\n{self.expand('SEND', 1)}\n{self.block(2, nesting=0)}"
        if shape.has_objects:
            self.body += f"\n{self.expand(grammar.IDENTITY_TEST, 0)}"

    def expand(self, form, depth, nesting=0):
        if form == "SEND":
            send = self.random.choice(grammar.SENDS).replace("PAYLOAD", f"<{self.payload}>")
            form = "if context.superstep() < 2:\n" + textwrap.indent(send, "    ")
        return super().expand(form, depth, nesting)

    def source(self, name):
        words = set(re.findall(r"\w+", self.body))
        used = {each: row for each, row in grammar.VARIABLES.items() if each in words}
        lines = ["state = v.value()", "sent = 0"]
        lines += [f"{each} = {first}" for each, (_, first) in used.items()]
        lines.append(self.body)
        for each, (kind, _) in used.items():
            lines.append(f"log_{kind}(state, {each})")
        text = f"def {name}(messages, v, context):\n" + textwrap.indent("\n".join(lines), "    ")
        return ast.unparse(ast.parse(text))


def module(random, count, shape):
    """The functions by case, and the source that runs the one that the parameter `case` picks."""
    functions = {case: Step(random, shape).source(f"program_{case}") for case in range(count)}
    calls = "\n".join(
        f"if case == {case}:\n    program_{case}(messages, v, context)" for case in functions
    )
    payload = grammar.PAYLOADS[shape.payload]
    types = f"(vd_type=State, md_type=tuple[int, {payload}])" if shape.is_declared else ""
    program = PROGRAM.format(types=types, calls=textwrap.indent(calls, " " * 8))
    helpers = [
        form.format(kind=kind, digest=digest.format("value"))
        for kind, digest in grammar.DIGESTS.items()
        for form in (LOG, DIGEST_OF_ALL)
    ]
    return functions, "\n\n".join([grammar.PRELUDE, *helpers, *functions.values(), program])
