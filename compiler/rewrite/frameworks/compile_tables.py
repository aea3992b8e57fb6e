"""Turns what generate.py and observe.py printed into C data: compile_tables.py OUT TSV..."""

import ast
import functools
import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

# The symbols that framework.c names.
LANDMARKS = {
    "torch": ("nn.Module", "nn.Sequential", "nn.Identity", "Tensor"),
    "mindspore": ("nn.Cell", "nn.SequentialCell", "nn.Identity", "Tensor"),
}
MOST_COLUMNS = 6  # of a fact; empty ones at the end are not printed


class Row(NamedTuple):
    name: str
    kind: str
    traits: str = ""
    params: str = ""
    inputs: str = ""
    bases: str = ""
    attributes: str = ""
    state: str = ""
    inner_layers: str = ""
    aliases: str = ""


def string(text: str | None) -> str:
    return json.dumps(text, ensure_ascii=False) if text else "NULL"


def words(text: str) -> str:
    return string(f" {text} " if text else None)


def default_text(default: ast.expr | None) -> str | None:
    try:
        if default is None or ast.literal_eval(default) is ...:
            return None
    except ValueError:
        return None
    return ast.unparse(default)


@functools.cache
def parameters(signature: str) -> list[str]:
    function = ast.parse(f"def f({signature}): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    args = function.args
    listed = [(arg, "POSITIONAL_ONLY") for arg in args.posonlyargs]
    listed += [(arg, "ORDINARY") for arg in args.args]
    defaults: list[ast.expr | None] = [None] * (len(listed) - len(args.defaults))
    defaults += args.defaults
    if args.vararg:
        listed.append((args.vararg, "VAR_POSITIONAL"))
        defaults.append(ast.Constant(...))
    listed += [(arg, "KEYWORD_ONLY") for arg in args.kwonlyargs]
    defaults += args.kw_defaults
    if args.kwarg:
        listed.append((args.kwarg, "VAR_KEYWORD"))
        defaults.append(ast.Constant(...))
    return [
        f"{{{string(arg.arg)}, API_PARAM_{kind}, {int(not value)}, {string(default_text(value))}}}"
        for (arg, kind), value in zip(listed, defaults, strict=True)
    ]


class Writer:
    def __init__(self, path: Path) -> None:
        self.package = path.stem
        self.release, *lines = path.read_text().replace("~", self.package).splitlines()
        self.rows = [Row(*line.split("\t")) for line in lines]
        # A function hides the module that it is named after, as `nn.utils.weight_norm` does.
        ranked = sorted(enumerate(self.rows), key=lambda item: item[1].kind != "module")
        self.index = {row.name: number for number, row in ranked}
        self.facts: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
        observed = path.with_suffix(".observed.tsv").read_text().replace("~", self.package)
        for name, fact, *columns in (line.split("\t") for line in observed.splitlines()):
            self.facts[name, fact].append(columns + [""] * MOST_COLUMNS)
        self.arrays: dict[tuple[str, str], str] = {}
        self.members: dict[str, dict[str, str]] = defaultdict(dict)
        for row in self.rows:
            for name in (row.name, *row.aliases.split()):
                parent, _, member = name.rpartition(".")
                if member not in self.members[parent] or row.kind != "module":
                    self.members[parent][member] = row.name

    def address(self, name: str) -> str:
        return f"&{self.package}_symbols[{self.index[name]}]"

    def array(self, item_type: str, items: list[str]) -> str:
        """The name of an array of the items, which equal ones share."""
        key = (item_type, ", ".join(items))
        return self.arrays.setdefault(key, f"{self.package}_{len(self.arrays)}")

    def counted(self, item_type: str, items: list[str]) -> str:
        return f"{self.array(item_type, items)}, {len(items)}" if items else "NULL, 0"

    def inner_layer(self, text: str) -> str:
        name, _, condition = text.partition(":")
        parameter, _, value = condition.partition("=")
        return f"{{{self.address(name)}, {string(parameter)}, {string(value)}}}"

    def fact(self, name: str, fact: str, column: int = 0) -> str:
        return next((columns[column] for columns in self.facts[name, fact]), "")

    def child(self, columns: list[str]) -> str:
        path, built, parameter, calls, reads, derived = columns[:MOST_COLUMNS]
        fields = [
            string(path),
            self.address(built) if built else "NULL",
            string(parameter),
            str(int(calls != "never")),
            str(int(calls != "")),
            words(reads),
            words(derived),
        ]
        return f"{{{', '.join(fields)}}}"

    def key(self, text: str) -> str:
        name, _, settings = text.partition(":")
        return f"{{{string(name)}, 0x{settings}}}"

    def observed(self, name: str) -> list[str]:
        """The last fields of a symbol."""
        becomes = self.fact(name, "becomes")
        switches = self.fact(name, "keys").split()
        return [
            self.address(becomes) if becomes else "NULL",
            self.counted("ApiChild", [*map(self.child, self.facts[name, "child"])]),
            self.counted("char *const", [string(switch.rstrip("=")) for switch in switches]),
            str(sum(not switch.endswith("=") for switch in switches)),
            self.counted("ApiKey", [*map(self.key, self.fact(name, "keys", 1).split())]),
        ]

    def sharing_names(self) -> str:
        names = {
            name.rpartition(".")[2]
            for row in self.rows
            if row.kind != "layer" and "gives_" in self.fact(row.name, "traits")
            for name in (row.name, *row.aliases.split())
        }
        return " ".join(sorted(names))

    def symbol(self, row: Row) -> str:
        is_opaque = row.params == "?"
        traits = row.traits.split() + ["opaque_arguments"] * is_opaque
        traits += self.fact(row.name, "traits").split()
        traits += ["keys_known"] * bool(self.facts[row.name, "keys"])
        members = sorted(self.members[row.name].items())
        fields = [
            string(row.name),
            f"&framework_{self.package}",
            f"API_{row.kind.upper()}",
            " | ".join(f"API_{trait.upper()}" for trait in traits) or "0",
            f"{{{self.counted('ApiParam', [] if is_opaque else parameters(row.params))}}}",
            f"{{{self.counted('ApiParam', parameters(row.inputs))}}}",
            self.array("ApiSymbol *const", [*map(self.address, row.bases.split()), "NULL"]),
            self.counted("ApiMember", [f"{{{string(k)}, {self.address(v)}}}" for k, v in members]),
            self.counted("ApiInnerLayer", [*map(self.inner_layer, row.inner_layers.split())]),
            string(f" {row.attributes} " if row.kind == "layer" else None),
            string(" ".join(word for word in row.state.split() if word[0] != "?")),
            string(f" {' '.join(word[1:] for word in row.state.split() if word[0] == '?')} "),
            *self.observed(row.name),
        ]
        return f"{{{', '.join(fields)}}},"

    def lines(self) -> list[str]:
        symbols = [self.symbol(row) for row in self.rows]
        declaration = f"static const ApiSymbol {self.package}_symbols[{len(symbols)}]"
        names = [self.package, *(f"{self.package}.{name}" for name in LANDMARKS[self.package])]
        fields = ("root", "layer_base", "sequential", "identity", "tensor")
        landmarks = ", ".join(
            f".{field} = {self.address(name)}" for field, name in zip(fields, names, strict=True)
        )
        landmarks += f", .sharing_operations = {words(self.sharing_names())}"
        landmarks += f", .view_attributes = {words(self.fact(names[-1], 'views'))}"
        return [
            f"{declaration};",
            *(f"static const {t} {name}[] = {{{v}}};" for (t, v), name in self.arrays.items()),
            f"{declaration} = {{",
            *symbols,
            "};",
            f"#define {self.package.upper()}_TABLES .version = {string(self.release)}, {landmarks}",
        ]


if __name__ == "__main__":
    output = [line for path in sys.argv[2:] for line in Writer(Path(path)).lines()]
    Path(sys.argv[1]).write_text("\n".join(output) + "\n")
