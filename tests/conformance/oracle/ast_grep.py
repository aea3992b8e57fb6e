"""How many sites ast-grep can find with a number of rules that are fitted to those very sites.

A rule is the last expression of a site, which `follows` its earlier statements, with a metavariable
for each variable and attribute. That flatters ast-grep: a fix could replace only the last one.
"""

import ast
import json
import subprocess
import sys
from pathlib import Path

MODULES = {"torch", "F", "nn", "math", "float", "int"}


class Metavariables(ast.NodeTransformer):
    def __init__(self):
        self.names = {}

    def of(self, node):
        return ast.Name(self.names.setdefault(ast.unparse(node), f"$V{len(self.names)}"))

    def visit_Name(self, node):
        return node if node.id in MODULES else self.of(node)

    def visit_Attribute(self, node):
        return self.of(node) if ast.unparse(node.value) == "self" else self.generic_visit(node)


def core_of(statement):
    """`a @ v` in `x = (a @ v).transpose(1, 2)`."""
    node = statement.value
    while isinstance(node, ast.Call) and ast.unparse(node.func).partition(".")[0] not in MODULES:
        node = node.func.value
    return node


def rule_for(statements):
    *earlier, last = [ast.parse(ast.unparse(each)).body[0] for each in statements]
    names, follows = Metavariables(), {}
    for statement in earlier:
        code = ast.unparse(names.visit(statement))
        pattern = {"context": code, "selector": "expression_statement"}
        rule = {"pattern": code if isinstance(statement, ast.If) else pattern}
        follows = {"follows": {**rule, **follows, "stopBy": "end"}}
    inside = {"inside": {"kind": "expression_statement", "stopBy": "end", **follows}}
    return json.dumps({"pattern": ast.unparse(names.visit(core_of(last))), **inside})


def found_by(rule, folder):
    text = json.dumps({"id": "site", "language": "python", "rule": json.loads(rule)})
    command = [Path(sys.executable).parent / "ast-grep", "scan", "--inline-rules", text, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return {Path(match["file"]).stem for match in json.loads(done.stdout)}


def reach(sites, folder):
    """The files of `folder` that the best 1, 2, 3... rules find. A site is a list of statements."""
    finds = [found_by(rule, folder) for rule in sorted({rule_for(site) for site in sites})]
    found, counts = set(), []
    while any(finds):
        found |= max(finds, key=len)
        finds = [each - found for each in finds]
        counts.append(len(found))
    return counts
