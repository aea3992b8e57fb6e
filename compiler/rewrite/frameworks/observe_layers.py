"""What each layer class builds, what it reads of its children, and which keys it has."""

import ast
import contextlib
import inspect
import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

from generate import Symbol
from samples import LAYER_ARGUMENTS, OPTIONS, WIDTH, Sampler, attempt, split_parameters

Fact = tuple[str, ...]


@dataclass
class Child:
    built: str = ""
    parameter: str = ""
    calls: set[bool] = field(default_factory=set)  # for each run, whether it was called
    reads: set[str] = field(default_factory=set)
    derived: set[str] = field(default_factory=set)


@dataclass
class Trace:
    """By the id of each layer. Only reads by the outermost running layer count."""

    called: set[int] = field(default_factory=set)
    reads: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    depth: int = 0


@contextlib.contextmanager
def traced(base: Any) -> Iterator[Trace]:
    trace = Trace()
    plain_call, plain_read = base.__call__, base.__getattribute__
    # The base class and the containers handle any layer alike.
    generic = (inspect.getfile(base), "container.py", "copy.py", "copyreg.py", __file__)

    def call(layer: Any, *args: Any, **kwargs: Any) -> Any:
        trace.called.add(id(layer))
        trace.depth += 1
        try:
            return plain_call(layer, *args, **kwargs)
        finally:
            trace.depth -= 1

    def read(layer: Any, name: str) -> Any:
        is_own = trace.depth <= 1 and not name.startswith("__")
        if is_own and not sys._getframe(1).f_code.co_filename.endswith(generic):
            trace.reads[id(layer)].add(name)
        return plain_read(layer, name)

    with mock.patch.multiple(base, create=True, __call__=call, __getattribute__=read):
        yield trace


def runs(sampler: Sampler, symbol: Symbol, layer: Any) -> Iterator[Trace]:
    """In both modes, and with a padding mask, which opens a further fast path."""
    inputs = split_parameters(sampler.table.inputs(symbol))
    count = max(1, sum(default is None for default in inputs.values()))
    mask = sampler.tensor((2, WIDTH)) > 100
    masks = [{}, *({name: mask} for name in inputs if name == "src_key_padding_mask")]
    for training, rank, options in itertools.product((True, False), (2, 3), masks):
        given = sampler.tensor((2, *[WIDTH] * rank))
        with sampler.mode(layer, training), traced(sampler.table.layer_base) as trace:
            result = attempt(layer, *[given] * count, **options)
        if result is not None:
            yield trace


def note_uses(sampler: Sampler, symbol: Symbol, layer: Any, children: dict[str, Child]) -> None:
    descendants = sampler.descendants(layer)
    for trace in runs(sampler, symbol, layer):
        for path in children.keys() & descendants.keys():
            children[path].calls.add(id(descendants[path]) in trace.called)
            children[path].reads |= trace.reads[id(descendants[path])]


def built_children(sampler: Sampler, layer: Any) -> dict[str, Child]:
    """The layers that it holds, and the functions that stand in for one."""
    symbols = sampler.table.symbols
    children = {}
    for path, held in {"": layer, **sampler.descendants(layer)}.items():
        if path:
            known = next(cls for cls in type(held).__mro__ if id(cls) in symbols)
            children[path] = Child(symbols[id(known)].name)
        for name, value in vars(held).items():
            symbol = symbols.get(id(value))
            if name in LAYER_ARGUMENTS and symbol and symbol.kind == "function":
                children[f"{path}.{name}".lstrip(".")] = Child(symbol.name)
    return children


def plain_attributes(layer: Any) -> set[tuple[str, object]]:
    items = vars(layer).items() if layer is not None else ()
    return {(k, v) for k, v in items if k[0] != "_" and isinstance(v, (bool, int, str))}


def derived_attributes(sampler: Sampler, cls: type, parameter: str, layer: Any) -> set[str]:
    """Those that differ when the argument is a layer of another class."""
    other = sampler.build(cls, **{parameter: sampler.table.find("nn.Softsign")()})
    differing = plain_attributes(layer) - plain_attributes(other) if other is not None else set()
    return {name for name, _ in differing}


def note_argument(
    sampler: Sampler, symbol: Symbol, parameter: str, children: dict[str, Child]
) -> None:
    """Hands the constructor a layer, and finds it or its copies again by a mark."""
    handed = sampler.layer_for(parameter)
    handed.is_handed_in = True
    with traced(sampler.table.layer_base) as trace:
        layer = sampler.build(symbol.value, **{parameter: handed})
    if layer is None:
        return
    is_required = sampler.parameters(symbol.value)[parameter] is None
    found = {}
    for path, held in sampler.descendants(layer).items():
        # MindSpore's stacks build their layers anew, from the attributes of the one handed in.
        is_rebuilt = is_required and type(held) is type(handed)
        if not is_rebuilt and not vars(held).get("is_handed_in"):
            continue
        child = found[path] = children.setdefault(path, Child())
        child.parameter = parameter
        child.reads |= trace.reads[id(handed)]
        child.derived = derived_attributes(sampler, symbol.value, parameter, layer)
        if is_required and vars(held).get(
            "is_handed_in"
        ):  # then its class and its own children were our choice
            child.built = ""
            for inner in [inner for inner in children if inner.startswith(f"{path}.")]:
                children[inner].built = ""
    note_uses(sampler, symbol, layer, found)


def child_facts(sampler: Sampler, symbol: Symbol, layer: Any) -> Iterator[Fact]:
    children = built_children(sampler, layer)
    if children:
        note_uses(sampler, symbol, layer, children)
    for parameter in sorted(sampler.parameters(symbol.value).keys() & LAYER_ARGUMENTS.keys()):
        note_argument(sampler, symbol, parameter, children)
    common = sampler.table.attributes(sampler.table.layer_base)
    for path, child in sorted(children.items()):
        child.reads -= common
        if child.built or child.parameter or child.reads:
            called = (
                "sometimes" if len(child.calls) > 1 else "never" if False in child.calls else ""
            )
            lists = (" ".join(sorted(names)) for names in (child.reads, child.derived))
            yield "child", path, child.built, child.parameter, called, *lists


def other_values(sampler: Sampler, cls: type) -> dict[str, object]:
    """For each argument that may decide a key, a value that is not the sample's."""
    values: dict[str, object] = {}
    for name, text in sampler.parameters(cls).items():
        if not text or name in LAYER_ARGUMENTS:
            continue
        default = ast.literal_eval(text)
        if isinstance(default, bool):
            values[name] = not default
        elif default is None or isinstance(default, int):
            values[name] = 1 if default == 0 else 2
    return values


def key_facts(sampler: Sampler, cls: type) -> Iterator[Fact]:
    others = other_values(sampler, cls)

    def keys_with(changed: list[str]) -> frozenset[str] | None:
        layer = sampler.build(cls, **{name: others[name] for name in changed})
        found: frozenset[str] | None = None if layer is None else attempt(sampler.keys, layer)
        return found

    def switches_from(start: list[str]) -> list[str]:
        usual = keys_with(start)
        rest = [name for name in others if name not in start]
        return [name for name in rest if keys_with([*start, name]) not in (usual, None)]

    # A sample with shorter stacks than the default's has fewer keys.
    if keys_with([]) is None or any(name.endswith("_layers") for name in OPTIONS.keys() & others):
        return
    # `bias` matters to an instance norm only once `affine` is on.
    first = switches_from([])
    switches = sorted({*first, *(name for start in first for name in switches_from([start]))})
    flags = [name for name in switches if isinstance(others[name], bool)]
    settings: dict[str, int] = defaultdict(int)
    for setting in range(1 << len(flags)):
        for key in keys_with([name for i, name in enumerate(flags) if setting >> i & 1]) or ():
            settings[key] |= 1 << setting
    listed = [*flags, *(f"{name}=" for name in switches if name not in flags)]
    yield "keys", " ".join(listed), " ".join(f"{k}:{v:x}" for k, v in sorted(settings.items()))


def layer_facts(sampler: Sampler, symbol: Symbol) -> Iterator[Fact]:
    cls = symbol.value
    if becomes := getattr(cls, "cls_to_become", None):
        yield "becomes", sampler.table.name_of(becomes)
    layer = sampler.build(cls)
    if layer is None:
        return
    yield from child_facts(sampler, symbol, layer)
    # The keys of a container, or of a layer that must be handed one, depend on what it is given.
    required = {name for name, default in sampler.parameters(cls).items() if default is None}
    is_container = sampler.table.traits(symbol) & {"sequential", "layer_list", "layer_dict"}
    if not is_container and not required & LAYER_ARGUMENTS.keys():
        yield from key_facts(sampler, cls)
