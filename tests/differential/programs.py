"""Expands the grammar into functions, many to a module."""

import ast
import re
import textwrap

from differential import grammar

SLOT = re.compile(r"<([a-z]+)(!?)>")

DISPATCH = """
@pregel(vd_type="string", md_type="int64")
class Programs:
    @staticmethod
    def Init(v, context):
        v.set_value("")

    @staticmethod
    def Compute(messages, v, context):
        if v.id() == context.get_config("vertex"):
            case = int(context.get_config("case"))
{calls}
        v.vote_to_halt()
"""


class Function:
    """One generated program: a function that reports all its variables as text."""

    grammar = grammar

    def __init__(self, random):
        self.random = random
        self.counters = 0
        # A few variables each, so that statements feed one another.
        self.narrow = random.random() < 0.5
        self.body = self.block(random.randint(2, 4), nesting=2)

    def variable(self, kind):
        names = [name for name, (each, _) in self.grammar.VARIABLES.items() if each == kind]
        return self.random.choice(names[:2] if self.narrow else names)

    def expression(self, kind, depth):
        forms = self.grammar.EXPRESSIONS.get(kind)
        leaves = self.grammar.LEAVES.get(kind)
        if leaves and not (forms and depth > 0 and self.random.random() < 0.75):
            text = self.expand(self.random.choice(leaves), 0)
            return text if kind in ("order", "ring", "bits", "division") else f"({text})"
        form = self.random.choice(forms) if depth >= 0 else "<bool>"
        return f"({self.expand(form, depth - 1)})"

    def expand(self, form, depth, nesting=0):
        self.counters += "<counter>" in form
        counter = f"turn{self.counters}"

        def fill(slot):
            kind, is_variable = slot.groups()
            if kind == "counter":
                return counter
            if kind in ("block", "loop"):
                return textwrap.indent(self.inner_block(kind, nesting - 1), "    ")
            return self.variable(kind) if is_variable else self.expression(kind, depth)

        return SLOT.sub(fill, form)

    def inner_block(self, kind, nesting):
        statements = [self.block(1, nesting)]
        if kind == "loop" and self.random.random() < 0.5:
            exit_ = self.expand(self.random.choice(self.grammar.LOOP_EXITS), 1)
            statements.insert(self.random.randint(0, 1), exit_)
        return "\n".join(statements)

    def statement(self, nesting):
        if self.random.random() < 0.17 * nesting:
            return self.expand(self.random.choice(self.grammar.COMPOUND_STATEMENTS), 1, nesting)
        return self.expand(self.random.choice(self.grammar.SIMPLE_STATEMENTS), 1 + (nesting == 2))

    def block(self, count, nesting):
        return "\n".join(self.statement(nesting) for _ in range(count))

    def shown(self, name):
        if name == "seen":
            return "sorted(seen)"
        # Where nothing tells an int from a float, the compiler may keep both as a float.
        return "m + 0.0" if name == "m" and self.narrow else name

    def source(self, name):
        words = set(re.findall(r"\w+", self.body))
        bound = [each for each, (_, first) in grammar.VARIABLES.items() if first and each in words]
        lines = [f"{each} = {grammar.VARIABLES[each][1]}" for each in bound]
        lines.append(self.body)
        lines.append("return f'" + " ".join(f"{{{self.shown(each)}!r}}" for each in bound) + "'")
        text = f"def {name}(v, context):\n" + textwrap.indent("\n".join(lines), "    ")
        # Unparsing leaves only the parentheses that precedence needs.
        return ast.unparse(ast.parse(text))


def generate(random, case):
    return Function(random).source(f"program_{case}")


def module(functions):
    """The source that runs, on the vertex named in the config, the function that `case` picks."""
    calls = "\n".join(
        f"if case == {case}:\n    v.set_value(program_{case}(v, context))" for case in functions
    )
    dispatch = DISPATCH.format(calls=textwrap.indent(calls, " " * 12))
    return "\n\n".join([grammar.PRELUDE, *functions.values(), dispatch])
