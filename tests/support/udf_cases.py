"""Many small UDF bodies in one module, since each build takes seconds."""

import ast
import textwrap
import traceback
from dataclasses import dataclass

from graft import engine

# Vertex 1 runs the cases. Its properties are a, b, z, x, big and name, in that order.
GRAPH = engine.Graph(
    [
        engine.VertexTable(
            "v",
            [1, 2, 3, 4],
            {
                "a": [-7, 0, 0, 0],
                "b": [2, 0, 0, 0],
                "z": [0, 0, 0, 0],
                "x": [2.5, 0.0, 0.0, 0.0],
                "big": [2**62, 0, 0, 0],
                "name": ["één", "", "", ""],
            },
        )
    ],
    [engine.EdgeTable("e", [0, 0, 1, 2], [1, 2, 2, 0], {"w": [5, 7, 1, 2]})],
)

CASE = """
def case_{number}(v, context, a, b, z, x):
{body}
"""

PROGRAM = """
@pregel(vd_type="string", md_type="int64")
class Cases:
{members}
    @staticmethod
    def Init(v, context):
        pass

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
        if v.id() != "1":
            return
        case = int(context.get_config("case"))
        a, b, z, x = v.get_int(0), v.get_int(1), v.get_int(2), v.get_double(3)
"""

CALL = """\
        if case == {number}:
            v.set_value(repr(case_{number}(v, context, a, b, z, x)))
"""


@dataclass(frozen=True)
class Raises:
    """The name of an exception, and the text of the line that raised it."""

    name: str
    line: str


def pregel(compute, prelude="", vd="double", md="double", init="pass", more=""):
    """A program whose Compute has this body and then votes."""
    return (
        f"{textwrap.dedent(prelude)}\n"
        f'@pregel(vd_type="{vd}", md_type="{md}")\n'
        "class Program:\n"
        "    @staticmethod\n"
        f"    def Init(v, context):\n{indented(init, 2)}\n"
        "    @staticmethod\n"
        f"    def Compute(messages, v, context):\n{indented(compute, 2)}\n"
        f"        v.vote_to_halt()\n{indented(more, 1)}\n"
    )


def pie(peval, prelude="", vd="double", init=None, inceval="pass"):
    init = init or "context.init_value(frag.nodes(0), 0, 0, PIEAggregateType.kMinAggregate)"
    methods = {"Init": init, "PEval": peval, "IncEval": inceval}
    return (
        f'{textwrap.dedent(prelude)}\n@pie(vd_type="{vd}", md_type="{vd}")\nclass Program:\n'
    ) + "".join(
        f"    @staticmethod\n    def {name}(frag, context):\n{indented(body, 2)}\n"
        for name, body in methods.items()
    )


def indented(text, levels):
    return textwrap.indent(textwrap.dedent(text).strip("\n"), "    " * levels)


def build(graftd, source):
    return engine.build(graftd.bundle(source), optimize=False)


def outcome(program, source, config=None, graph=GRAPH, fragments=1):
    """The values by id, or what was raised."""
    try:
        return program.run(graph, config, fragments=fragments).to_dict()
    except engine.QueryError as error:
        return Raises(error.kind, source.splitlines()[error.line - 1].strip())


class Cases:
    """Each body is that of a function, or one expression to return. Its result is seen by repr."""

    def __init__(self, bodies, prelude="", members=""):
        self.numbers = {body: number for number, body in enumerate(bodies)}
        functions = [
            CASE.format(number=number, body=indented(self._statements(body), 1))
            for body, number in self.numbers.items()
        ]
        calls = [CALL.format(number=number) for number in self.numbers.values()]
        program = PROGRAM.format(members=indented(members, 1))
        self.source = "".join([textwrap.dedent(prelude), *functions, program, *calls])

    @staticmethod
    def _statements(body):
        try:
            ast.parse(body, mode="eval")
        except SyntaxError:
            return body
        return f"return {body}"

    def compiled(self, program, body, **config):
        result = outcome(program, self.source, {"case": self.numbers[body], **config})
        return result if isinstance(result, Raises) else result[1]

    def interpreted(self, body):
        """CPython's answer, for a body that does not use the vertex or the context."""
        names = {"pregel": lambda **_: lambda program: program}
        exec(compile(self.source, "<cases>", "exec"), names)
        try:
            return repr(names[f"case_{self.numbers[body]}"](None, None, -7, 2, 0, 2.5))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = [frame.lineno for frame in frames if frame.filename == "<cases>"][-1]
            return Raises(type(error).__name__, self.source.splitlines()[line - 1].strip())
