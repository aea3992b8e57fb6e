"""What the tests of style `flat` share."""

import ast
import inspect
import io
import sys
import tokenize
from contextlib import contextmanager
from types import CodeType

OPERATIONS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Subscript, ast.IfExp)
OPERATIONS += (ast.ListComp, ast.SetComp, ast.DictComp, ast.Await, ast.Yield, ast.YieldFrom)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _always_run(node):
    """The children that run exactly once, and before anything is stored."""
    if isinstance(
        node, (ast.Lambda, ast.JoinedStr, ast.Assert, ast.While, ast.ClassDef, *FUNCTIONS)
    ):
        return []
    if isinstance(node, ast.BoolOp):
        return node.values[:1]
    if isinstance(node, ast.Compare):
        return [node.left, node.comparators[0]]
    if isinstance(node, (ast.If, ast.IfExp)):
        return [node.test]
    if isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)):
        return [node.generators[0].iter]
    if isinstance(node, (ast.With, ast.AsyncWith)):
        return [node.items[0].context_expr]
    if isinstance(node, (ast.For, ast.AsyncFor)):
        return [node.iter]
    if isinstance(node, (ast.Assign, ast.Delete)):
        first = [t for t in node.targets[:1] if isinstance(t, (ast.Subscript, ast.Attribute))]
        return first + ([node.value] if isinstance(node, ast.Assign) else [])
    if isinstance(node, ast.AnnAssign):
        return [node.value] if node.value else []
    return [c for c in ast.iter_child_nodes(node) if isinstance(c, (ast.expr, ast.keyword))]


def _is_negation(node):
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


def _is_part_of_a_test(node, parent, static_tests):
    """A short circuit in a test, whose truth a variable would have Python ask for twice."""
    if not (isinstance(parent, (ast.If, ast.IfExp, ast.BoolOp)) or _is_negation(parent)):
        return False
    while _is_negation(node):
        node = node.operand
    if isinstance(node, ast.Compare):
        return len(node.ops) > 1 or (static_tests and isinstance(node.ops[0], (ast.Is, ast.IsNot)))
    if isinstance(node, ast.Call) and static_tests:
        return ast.unparse(node.func).endswith(("isinstance", "hasattr", "scripting", "tracing"))
    is_flag = static_tests and isinstance(node, ast.Attribute)
    return is_flag or isinstance(node, (ast.BoolOp, ast.IfExp))


def _count(node, parent, static_tests):
    text = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    if static_tests and text.endswith(("annotate", "cast", "isinstance")):
        return int(not _is_part_of_a_test(node, parent, static_tests))
    own = isinstance(node, (*OPERATIONS, ast.AugAssign)) and text != "super"
    if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        own = False
    if isinstance(parent, ast.AugAssign) and node is parent.target:
        own = False
    own = own and not _is_part_of_a_test(node, parent, static_tests)
    return own + sum(_count(child, node, static_tests) for child in _always_run(node))


def _statements(node):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.expr, ast.ClassDef, *FUNCTIONS)):
            if isinstance(child, ast.stmt):
                yield child
            yield from _statements(child)


def _drops_a_file(statement):
    """`open(path).read()` stays whole, since a temporary would keep the file open."""
    return isinstance(statement, (ast.Expr, ast.Assign, ast.Return)) and any(
        isinstance(node, ast.Attribute) and ast.unparse(node.value).startswith("open(")
        for node in ast.walk(statement)
    )


def crowded_statements(source, entries=None, static_tests=False, exempt=()):
    """The lines of the statements that still hold two operations which could be parted."""
    lines = source.splitlines()
    return [
        lines[statement.lineno - 1].strip()
        for function in ast.walk(ast.parse(source))
        if isinstance(function, FUNCTIONS) and function.name not in exempt
        if entries is None or function.name in entries
        for statement in _statements(function)
        if not lines[statement.lineno - 1].lstrip().startswith("elif")
        if _count(statement, None, static_tests) > 1 and not _drops_a_file(statement)
    ]


def comments(source):
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return sorted(token.string for token in tokens if token.type == tokenize.COMMENT)


def _entry_codes(code, entry):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if inner.co_name == entry and "<locals>" not in inner.co_qualname:
                yield inner
            yield from _entry_codes(inner, entry)


@contextmanager
def running_rewritten(files, folder, entry):
    """Makes the imported classes run the entry methods of rewritten files, so that one built
    network serves before and after. The files are written out for the frameworks' compilers."""
    originals = []
    for path, text in files.items():
        module = sys.modules.get(path.removesuffix(".py").replace("/", "."))
        if module is None:
            continue
        written = folder / path.replace("/", ".")
        written.write_text(text)
        for code in _entry_codes(compile(text, str(written), "exec"), entry):
            function = module
            for name in code.co_qualname.split("."):
                function = getattr(function, name)
            function = inspect.unwrap(function)
            originals.append((function, function.__code__))
            function.__code__ = code
    try:
        yield
    finally:
        for function, code in reversed(originals):
            function.__code__ = code
