"""Prints the symbol table of the installed PyTorch or MindSpore.

    "$(tests/environments/provide torch)/bin/python" generate.py torch > torch.tsv

After a line with the release, each row is one object, in these columns:

    name  kind  traits  parameters  inputs  bases  attributes  state  inner layers  other names

Signatures are Python's, with `...` for a default that no literal spells and `?` for an unknown
signature. State is a layer's checkpoint keys, then as `?NAME` the arguments that decide which of
them exist. An inner layer is `CLASS` or `CLASS:parameter=value`. compile_tables.py turns the rows
into the constant data behind framework.h.
"""

import ast
import functools
import importlib
import inspect
import pkgutil
import re
import sys
import typing
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

# By the name's last `_`, which PyTorch's oldest initialisers and its gradient clipping lack.
IN_PLACE = re.compile(r"[^_]_$|^torch\.nn\.(init\.(?!calculate_gain)|utils\.clip_grad_norm$)")


@dataclass(frozen=True)
class Profile:
    """Where a framework keeps things. Names are relative to its package."""

    modules: str  # an object's canonical name is in the first of these that exports it
    layer_base: str
    traits: dict[str, str]
    primitive_base: str | None = None
    # A function that builds a layer from its name, and the table that it looks the name up in.
    factory: tuple[str, str] | None = None
    # A function that maps undocumented built-ins to lambdas with their parameters.
    stand_ins: str | None = None


PROFILES = {
    "torch": Profile(
        modules="""nn nn.functional . nn.init nn.utils nn.parameter nn.modules linalg fft special
            utils.checkpoint jit fx amp autograd ao.nn.intrinsic ao.nn.quantized ao.quantization
            nn.quantized nn.intrinsic quantization nn.attention nn.parallel
            nn.utils.parametrizations nn.utils.parametrize
            nn.utils.prune nn.utils.rnn autograd.functional compiler cpu.amp cuda.amp
            distributions func optim optim.lr_scheduler sparse""",
        layer_base="nn.Module",
        traits={
            "nn.Sequential": "sequential",
            "nn.ModuleList": "layer_list",
            "nn.ModuleDict": "layer_dict",
            "nn.Identity": "identity",
        },
        stand_ins="overrides.get_testing_overrides",
    ),
    "mindspore": Profile(
        modules="""nn ops . mint mint.nn mint.nn.functional numpy common.initializer common
            ops.functional ops.operations ops.composite ops.function nn.layer amp""",
        layer_base="nn.Cell",
        primitive_base="ops.Primitive",
        traits={
            "nn.SequentialCell": "sequential",
            "nn.CellList": "layer_list",
            "nn.CellDict": "layer_dict",
            "nn.Identity": "identity",
            "mint.nn.Identity": "identity",
        },
        factory=("nn.get_activation", "nn.layer.activation._activation"),
    ),
}

STATE_MAKERS = re.compile(r"Parameter(Tuple)?$|register_(buffer|parameter)$")
# What decides the keys of layers that make them in a loop.
STACKING = {"bias", "bidirectional", "has_bias", "num_layers", "proj_size"}


@dataclass
class Symbol:
    value: Any
    name: str
    kind: str
    aliases: set[str] = field(default_factory=set)


def literal(value: object) -> str:
    text = repr(value)
    try:
        return text if ast.literal_eval(text) == value else "..."
    except (ValueError, SyntaxError):
        return "..."


def declared_signature(function: Any, bound: bool) -> str | None:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (ValueError, TypeError):
        return None
    if bound and parameters and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        del parameters[0]
    spelled = []
    for parameter in parameters:
        default = parameter.default
        if default is not parameter.empty:
            default = Spelled(literal(default))
        spelled.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(spelled))[1:-1]


class Spelled(str):
    """Text that a signature prints as it is."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def documented_signature(function: Any) -> str | None:
    """Functions written in C++ state their signature on the docstring's first line."""
    heading = re.match(r"\s*[\w.]+\((.*?)\)\s*(->|\n|$)", function.__doc__ or "", re.DOTALL)
    try:
        parsed = ast.parse(f"def f({heading[1]}): pass").body[0] if heading else None
    except SyntaxError:
        return None
    if not isinstance(parsed, ast.FunctionDef):
        return None
    for node in ast.walk(parsed.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(parsed.args)


def state_made_by(node: ast.AST) -> set[str]:
    match node:
        case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Call(maker)):
            return {name} if STATE_MAKERS.search(ast.unparse(maker)) else set()
        case ast.Call(ast.Attribute(_, method), [ast.Constant(str(name)), *_]):
            return {name} if STATE_MAKERS.search(method) else set()
    return set()


@functools.cache
def class_definitions(module: str) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


class Table:
    def __init__(self, package: str) -> None:
        self.package = package
        self.profile = PROFILES[package]
        self.symbols: dict[int, Symbol] = {}
        self.loose: dict[str, Symbol] = {}  # by name, since their identity means nothing
        self.import_module(".")
        self.loaded = set(sys.modules)
        modules = [self.import_module(name) for name in self.profile.modules.split()]
        self.listed = {id(module) for module in modules}
        self.layer_base = self.find(self.profile.layer_base)
        base = self.profile.primitive_base
        self.primitive_base = self.find(base) if base else ()
        stand_ins = self.find(self.profile.stand_ins)() if self.profile.stand_ins else {}
        self.stand_ins = {id(function): stand_in for function, stand_in in stand_ins.items()}
        for module in modules:
            self.add_module(module.__name__)
        # Other modules import `Tensor` and its like for their own use.
        self.add_exports(sys.modules[package], kinds=("class", "other"))
        for module in modules:
            self.add_exports(module)
        for symbol in list(self.symbols.values()):
            self.add_definition(symbol)
        self.add_tensor_methods()
        self.add_remaining_names(modules)

    def import_module(self, relative: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{relative}".rstrip("."))

    def find(self, relative: str) -> Any:
        return functools.reduce(getattr, relative.split("."), sys.modules[self.package])

    def kind_of(self, value: object) -> str:
        if isinstance(value, ModuleType):
            return "module"
        if not inspect.isclass(value):
            return "function" if callable(value) else "other"
        if issubclass(value, self.layer_base):
            return "layer"
        return "primitive" if issubclass(value, self.primitive_base) else "class"

    def add(self, value: object, name: str) -> None:
        symbol = self.symbols.setdefault(id(value), Symbol(value, name, self.kind_of(value)))
        if name != symbol.name:
            symbol.aliases.add(name)

    def add_module(self, name: str) -> None:
        parent = name.rpartition(".")[0]
        if parent:
            self.add_module(parent)
        self.add(sys.modules[name], name)

    def is_ours(self, value: object) -> bool:
        if isinstance(value, ModuleType):
            return id(value) in self.symbols
        # Equal numbers and strings may be one object, so constants cannot be symbols.
        if value is None or isinstance(value, (int, float, str, tuple, list, dict)):
            return False
        home = getattr(value, "__module__", None) or type(value).__module__
        return home == "builtins" or home.partition(".")[0] == self.package

    def add_exports(self, module: ModuleType, kinds: tuple[str, ...] = ()) -> None:
        exports = [(n, v) for n, v in vars(module).items() if n[0] != "_" and self.is_ours(v)]
        # Of two names in one module, the object's own comes first.
        exports.sort(key=lambda item: (getattr(item[1], "__name__", None) != item[0], item[0]))
        for name, value in exports:
            if not kinds or self.kind_of(value) in kinds:
                self.add(value, f"{module.__name__}.{name}")

    def add_definition(self, symbol: Symbol) -> None:
        """Adds the name under which a symbol, and each base of it, was defined."""
        is_built = symbol.kind in ("layer", "primitive")
        for value in symbol.value.__mro__ if is_built else [symbol.value]:
            home, name = getattr(value, "__module__", None), getattr(value, "__name__", "")
            if not isinstance(home, str) or home.partition(".")[0] != self.package:
                continue
            if home in sys.modules and getattr(sys.modules[home], str(name), None) is value:
                self.add_module(home)
                self.add(value, f"{home}.{name}")

    def add_tensor_methods(self) -> None:
        tensor = self.find("Tensor")
        for name in dir(tensor):
            value = getattr(tensor, name, None)
            if name[0] != "_" and callable(value):
                self.add_loose(value, f"{self.package}.Tensor.{name}", "method")

    def add_loose(self, value: object, name: str, kind: str) -> None:
        self.loose[name] = Symbol(value, name, kind)

    def is_data(self, value: object) -> bool:
        """`torch.ops` and `torch.classes` are modules that make up their members."""
        if isinstance(value, ModuleType):
            return value.__name__.partition(".")[0] == self.package
        return isinstance(value, (int, float, str, tuple, list, dict))

    def add_remaining_names(self, modules: list[ModuleType]) -> None:
        """Data, and submodules whose contents are not listed: rules may name them."""
        for symbol in self.symbols.values():
            for found in pkgutil.iter_modules(
                vars(symbol.value).get("__path__", []) if symbol.kind == "module" else []
            ):
                if found.name[0] != "_":
                    self.add_loose(None, f"{symbol.name}.{found.name}", "module")
        for module in modules:
            for name, value in vars(module).items():
                whole = f"{module.__name__}.{name}"
                if name[0] != "_" and whole not in self.loose and self.is_data(value):
                    self.add_loose(value, whole, "other")
        for symbol in self.symbols.values():
            for name in (symbol.name, *symbol.aliases):
                self.loose.pop(name, None)

    def name_of(self, value: object) -> str:
        return self.symbols[id(value)].name

    def own_nodes(self, layer: type, method: str | None = None) -> Iterator[tuple[str, ast.AST]]:
        """The source of a layer class and its bases, short of the base layer, with its module."""
        for base in layer.__mro__:
            if base is self.layer_base or not issubclass(base, self.layer_base):
                continue
            definition = class_definitions(base.__module__).get(base.__name__)
            for statement in definition.body if definition else []:
                if method in (None, getattr(statement, "name", "")):
                    yield from ((base.__module__, node) for node in ast.walk(statement))

    def constructor_callees(self, layer: type) -> Iterator[Any]:
        for module, node in self.own_nodes(layer, "__init__"):
            if isinstance(node, ast.Call):
                value: Any = sys.modules[module]
                for part in ast.unparse(node.func).split("."):
                    value = getattr(value, part, None)
                yield value

    def named_layers(self, parameter: str) -> set[str]:
        assert self.profile.factory
        table = self.find(self.profile.factory[1])
        known = {name: layer for name, layer in table.items() if id(layer) in self.symbols}
        return {f"{self.name_of(layer)}:{parameter}={name}" for name, layer in known.items()}

    def is_factory(self, value: object) -> bool:
        return bool(self.profile.factory and value is self.find(self.profile.factory[0]))

    def built_layers(self, layer: type, found: set[type]) -> set[type]:
        for callee in self.constructor_callees(layer):
            if self.kind_of(callee) == "layer" and callee not in found:
                found.add(callee)
                self.built_layers(callee, found)
        return found

    def inner_layers(self, symbol: Symbol) -> set[str]:
        if self.is_factory(symbol.value):
            return self.named_layers("name")
        if symbol.kind != "layer":
            return set()
        built = self.built_layers(symbol.value, set())
        inner = {self.name_of(layer) for layer in built if id(layer) in self.symbols}
        if any(self.is_factory(callee) for callee in self.constructor_callees(symbol.value)):
            inner |= self.named_layers("activation")
        return inner

    def has_state(self, layer: type) -> bool:
        return any(
            isinstance(node, ast.Call) and STATE_MAKERS.search(ast.unparse(node.func))
            for part in self.built_layers(layer, {layer})
            for _, node in self.own_nodes(part)
        )

    def state(self, layer: type) -> list[str]:
        keys, tested = set(), set()
        for _, node in self.own_nodes(layer, "__init__"):
            keys |= state_made_by(node)
            if isinstance(node, ast.If) and any(map(state_made_by, ast.walk(node))):
                tested |= set(re.findall(r"\w+", ast.unparse(node.test)))
        optional = set(re.findall(r"(\w+)=", self.constructor_signature(layer) or ""))
        switches = optional & (tested | STACKING if "num_layers" in optional else tested)
        return [*sorted(keys), *(f"?{name}" for name in sorted(switches))]

    def attributes(self, layer: type) -> set[str]:
        if layer is self.layer_base:
            return {name for name in dir(layer()) if not name.startswith("__")}
        names = set(dir(layer)) - set(dir(self.layer_base))
        for _, node in self.own_nodes(layer):
            names |= state_made_by(node)
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    names.add(name)
        return {name for name in names if not name.startswith("__")}

    def traits(self, symbol: Symbol) -> set[str]:
        if symbol.kind in ("function", "method"):
            return {"mutates_input"} if IN_PLACE.search(symbol.name) else set()
        if symbol.kind == "module":
            marks = {
                "listed": id(symbol.value) in self.listed,
                "loaded": symbol.name in self.loaded,
            }
            return {trait for trait, holds in marks.items() if holds}
        if symbol.kind != "layer":
            return set()
        marked = self.profile.traits.items()
        traits = {trait for base, trait in marked if issubclass(symbol.value, self.find(base))}
        return traits | ({"has_state"} if self.has_state(symbol.value) else set())

    def constructor_signature(self, cls: Any) -> str | None:
        """The recurrent layers take `*args`, and pass them to their base after a mode."""
        declared = declared_signature(cls.__init__, bound=True)
        if declared != "*args, **kwargs" or self.kind_of(cls) != "layer":
            return declared
        if cls is not self.layer_base and cls.__init__ is self.layer_base.__init__:
            return ""  # the base raises an error for any argument
        if overloads := typing.get_overloads(cls.__init__):
            return declared_signature(overloads[0], bound=True)
        for _, node in self.own_nodes(cls, "__init__"):
            match node:
                case ast.Call(ast.Attribute(_, "__init__"), [ast.Name(), ast.Starred()]):
                    return str(self.constructor_signature(cls.__base__)).partition(", ")[2]
        return declared

    def parameters(self, symbol: Symbol) -> str:
        value = symbol.value
        if symbol.kind in ("module", "other"):
            return ""
        if inspect.isclass(value):
            declared = self.constructor_signature(value)
            return "?" if declared is None else declared
        declared = declared_signature(value, bound=symbol.kind == "method")
        if declared not in (None, "*args, **kwargs"):
            return str(declared)
        documented = documented_signature(value)
        if documented is None and (stand_in := self.stand_ins.get(id(value))):
            # A stand-in has the right names, but its defaults are not always the real ones.
            declared = declared_signature(stand_in, bound=symbol.kind == "method")
            documented = re.sub(r"=(\(.*?\)|[^,]*)", "=...", str(declared))
        if documented is None:
            return "?"
        return self.completed(symbol, documented) if symbol.kind == "method" else documented

    def completed(self, method: Symbol, documented: str) -> str:
        """A method's docstring may list only the first few parameters of its function."""
        function = getattr(sys.modules[self.package], method.name.rpartition(".")[2], None)
        known = self.symbols.get(id(function))
        whole = self.parameters(known).partition(", ")[2] if known else ""
        whole = re.sub(r", out(=[^,]*)?$", "", whole).removesuffix(", *")
        return whole if documented and whole.startswith(f"{documented}, ") else documented

    def inputs(self, symbol: Symbol) -> str:
        if symbol.kind not in ("layer", "primitive"):
            return ""
        entries = (getattr(symbol.value, name, None) for name in ("forward", "construct"))
        entry = next((found for found in entries if found), symbol.value.__call__)
        return declared_signature(entry, bound=True) or ""

    def row(self, symbol: Symbol) -> str:
        is_built = symbol.kind in ("layer", "primitive")
        bases = symbol.value.__mro__[1:] if is_built else []
        columns = [
            symbol.name,
            symbol.kind,
            " ".join(sorted(self.traits(symbol))),
            self.parameters(symbol),
            self.inputs(symbol),
            " ".join(self.name_of(base) for base in bases if id(base) in self.symbols),
            " ".join(sorted(self.attributes(symbol.value))) if symbol.kind == "layer" else "",
            " ".join(self.state(symbol.value)) if symbol.kind == "layer" else "",
            " ".join(sorted(self.inner_layers(symbol))),
            " ".join(sorted(symbol.aliases)),
        ]
        # Every name starts with the package, so `~` stands for it.
        return re.sub(rf"(?<![\w.'])({self.package})\b", "~", "\t".join(columns)).rstrip("\t")

    def text(self) -> str:
        symbols = sorted(
            [*self.symbols.values(), *self.loose.values()], key=lambda symbol: symbol.name
        )
        release = sys.modules[self.package].__version__.partition("+")[0]
        return "".join(f"{line}\n" for line in [release, *map(self.row, symbols)])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.stdout.write(Table(sys.argv[1]).text())
