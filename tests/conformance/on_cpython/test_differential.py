"""Generated programs give CPython's answer when built and run on the embedded engine.

The quick part is the first modules of the same seeds; --all runs over 5,000 programs.
"""

import ast
import functools
import random

import pytest

from differential import folds, graph, programs
from differential.allowances import TWO_NANS, Judge, Raised, TooLarge
from graft import engine

# Not every program reads every setting.
pytestmark = pytest.mark.filterwarnings("ignore:.*never reads the setting")

PROGRAMS_IN_A_MODULE = 80
MODULES = 63
QUICK_MODULES = 3

# The syntax that the compiler refuses by name. Generated programs must run all the rest.
REFUSED = {
    "AsyncFor": "async def f(a):\n    async for b in a: pass",
    "AsyncFunctionDef": "async def f(a): pass",
    "AsyncWith": "async def f(a):\n    async with a: pass",
    "Await": "async def f(a): await a",
    "ClassDef": "def f(a):\n    class B: pass",
    "Global": "def f(a):\n    global b\n    b = a",
    "Match": "def f(a):\n    match a:\n        case 1: pass",
    "TryStar": "def f(a):\n    try: pass\n    except* KeyError: pass",
}
# No value that a program can make has `@`, and these came after Python 3.11.
NOT_GENERATED = {"MatMult", "TypeAlias", "TemplateStr", "Interpolation"}


def configs(case):
    return [{**graph.CONFIG, "case": str(case), "vertex": str(each)} for each in graph.VERTICES]


def usable_program(generator, case):
    while True:
        function = programs.generate(generator, case)
        judge = Judge(programs.module({case: function}))
        try:
            for config in configs(case):
                judge.verdict(config)
        except TooLarge:
            continue
        return function


@functools.cache
def generated(seed):
    generator = random.Random(seed)
    return {case: usable_program(generator, case) for case in range(PROGRAMS_IN_A_MODULE)}


def outcome(program, config, fragments):
    try:
        return program.run(graph.GRAPH, config, fragments=fragments).to_dict()[
            int(config["vertex"])
        ]
    except engine.QueryError as error:
        if error.line and TWO_NANS.name in str(error):
            return TWO_NANS
        return Raised(error.kind, error.line)


def describe(ours, verdict, lines):
    raised = [each for each in (ours, *verdict.cpython) if isinstance(each, Raised) and each.line]
    quoted = "".join(f"\n  {each.line}: {lines[each.line - 1]}" for each in raised)
    return f"ours {ours!r}, CPython's {verdict.cpython}{quoted}"


def disagreements(graftd, source, cases, fragments=(1,)):
    """For each case that has one, the first."""
    reply = graftd.post("/udf/compile", source)
    lines = source.splitlines()
    assert reply.status == 200, "\n".join(
        f"{each['message']}\n  {lines[each['line'] - 1]}"
        for each in reply.json()["diagnostics"]
        if each["severity"] == "error"
    )
    program = engine.build(graftd.artifact(reply.json(), ".gar"), optimize=False)
    judge = Judge(source)
    found = {}
    for case in cases:
        for config in configs(case):
            verdict = judge.verdict(config)
            for count in fragments:
                ours = outcome(program, config, count)
                if not verdict.allows(ours) and case not in found:
                    found[case] = f"{config}, {count} fragments: {describe(ours, verdict, lines)}"
    return found


def marked(quick, *values, name):
    return pytest.param(*values, id=name, marks=() if quick else pytest.mark.full)


@pytest.mark.parametrize(
    "seed", [marked(seed < QUICK_MODULES, seed, name=f"seed{seed:02}") for seed in range(MODULES)]
)
def test_programs_agree_with_cpython(graftd, seed):
    functions = generated(seed)
    found = disagreements(graftd, programs.module(functions), functions)
    if found:
        pytest.fail("\n\n".join(f"{functions[c]}\n{found[c]}" for c in found), pytrace=False)


QUICK_FOLDS = {("Sum", "int32"), ("Min", "double"), ("Max", "int64")}


@pytest.mark.parametrize(
    ("fold", "md_type"),
    [
        marked((fold, md_type) in QUICK_FOLDS, fold, md_type, name=f"{fold}-{md_type}")
        for fold in folds.FOLDS
        for md_type in folds.PAYLOADS
    ],
)
def test_folds_agree_with_cpython(graftd, fold, md_type):
    source, cases = folds.module(random.Random(fold + md_type), fold, md_type)
    # One NaN must replace the result of `min(m, r)` and not that of `min(r, m)`, so a module
    # with both cannot fold floats; tests/udf shows that each alone does.
    can_fold = md_type != "bool" and (fold == "Sum" or md_type not in ("double", "float32"))
    assert not can_fold or f"graft.{fold}Mailbox" in graftd.compile_udf(source)["code"]
    assert not disagreements(graftd, source, range(cases), fragments=(1, 3)), source


@pytest.mark.parametrize(
    ("fold", "md_type", "near_miss"),
    [
        marked(
            index < 2 and md_type == "int64" and fold == "Sum",
            fold,
            md_type,
            form,
            name=f"{fold}{index}-{md_type}",
        )
        for fold, forms in folds.NEAR_MISSES.items()
        for index, form in enumerate(forms)
        for md_type in ("int64", "double")
    ],
)
def test_near_misses_agree_with_cpython(graftd, fold, md_type, near_miss):
    source, cases = folds.module(random.Random(near_miss + md_type), fold, md_type, near_miss)
    assert not disagreements(graftd, source, range(cases), fragments=(1, 3)), source


def constructs_on(lines, source):
    nodes = [node for node in ast.walk(ast.parse(source)) if getattr(node, "lineno", 0) in lines]
    # A declaration runs no code of its own, so it counts with its function.
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    nodes += [node.body[0] for node in functions if isinstance(node.body[0], ast.Nonlocal)]
    operators = [op for node in nodes for op in getattr(node, "ops", [getattr(node, "op", node)])]
    return {type(each).__name__ for each in nodes + operators}


def python_constructs():
    families = (ast.stmt, ast.expr, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)
    return {kind.__name__ for family in families for kind in family.__subclasses__()}


@pytest.mark.parametrize(
    "modules", [marked(True, QUICK_MODULES, name="quick"), marked(False, MODULES, name="all")]
)
def test_programs_cover_the_language_and_mostly_finish(modules, capsys):
    covered, outcomes = set(), []
    for seed in range(modules):
        source = programs.module(generated(seed))
        judge = Judge(source)
        for case in generated(seed):
            outcomes += [next(iter(judge.verdict(config).cpython)) for config in configs(case)]
        covered |= constructs_on(judge.lines_run, source)
    finished = sum(not isinstance(each, Raised) for each in outcomes) / len(outcomes)
    wanted = python_constructs() - set(REFUSED) - NOT_GENERATED
    with capsys.disabled():
        print(
            f"\n{modules * PROGRAMS_IN_A_MODULE} programs ran {len(covered & wanted)} of the "
            f"{len(wanted)} accepted constructs; {finished:.0%} of their runs raised nothing"
        )
    assert wanted - covered == set()
    assert finished > 0.75


@pytest.mark.parametrize("construct", REFUSED)
def test_what_is_not_generated_is_refused(graftd, construct):
    function = f"{REFUSED[construct]}\ndef program_0(v, context):\n    f([1])\n    return ''"
    reply = graftd.compile_udf(programs.module({0: function}), status=422)
    assert "syntax-error" not in {each["code"] for each in reply["diagnostics"]}
