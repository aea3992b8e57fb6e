"""Which operations give back their input's memory, write to it, or keep their result."""

import functools
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from generate import Symbol
from samples import WIDTH, Sampler, attempt, split_parameters

SHAPE = (2, 2, 2)
OTHER = object()  # stands for a second tensor
# What follows the input. Each is tried where the signature needs no more.
TAILS: list[tuple[object, ...]] = [
    (),
    (1,),
    (OTHER,),
    (SHAPE,),
    ((2, 0, 1),),
    (0, 1),
    (0, (1, 2)),
    ((1, 1),),
    ((1, 1), 0),
    ((2, 2), (1, 1)),
    (0.5, False),
    (0, 1, 1),
    ("torch.FloatTensor",),
]


def address(tensor: Any) -> int | None:
    found: int | None = attempt(lambda: tensor.untyped_storage().data_ptr())
    return found


def sharing(result: Any, given: Any) -> set[str]:
    if isinstance(result, (tuple, list)):
        return {trait for item in result for trait in sharing(item, given)}
    if result is given:
        return {"gives_input"}
    shares = hasattr(result, "untyped_storage") and address(result) == address(given)
    return {"gives_view"} if shares else set()


def observe_call(
    sampler: Sampler, function: Callable[..., Any], given: Any, tail: list[Any]
) -> set[str]:
    before = given.tolist()
    result = attempt(function, given, *tail)
    if result is None:
        return set()
    if attempt(given.tolist) not in (before, None):
        return {"mutates_input"}
    if traits := sharing(result, given):
        return traits
    return {"needs_result"} if sampler.needs_result(function, given, tail) else set()


def calls(sampler: Sampler, signature: str) -> Iterator[tuple[Any, list[Any]]]:
    """Inputs and tails for a signature that does not list the input."""
    parameters = split_parameters(signature.partition("*, ")[0])
    is_open = signature == "?" or "*args" in signature or re.match(r"\*\w", signature)
    needed = 0 if is_open else sum(default is None for default in parameters.values())
    # An optional argument may ask for work in place, which the rewriter reads at each call.
    most = 3 if is_open else needed + ("training" in parameters) * 2
    most = max(most, min(len(parameters), 1))
    for tail in TAILS:
        names = [*parameters, "", "", ""][: len(tail)]
        fits = needed <= len(tail) <= most and "inplace" not in names
        if not fits or not all(map(sampler.may_pass, tail, names)):
            continue
        given = sampler.tensor(SHAPE)
        if OTHER in tail:
            yield sampler.variable(given), [sampler.tensor(SHAPE) + 1]
        else:
            yield given, list(tail)
    if needed == 0:
        yield sampler.tensor((2, 2)), []
        yield sampler.tensor((1, 2, 2, 2)), []
    if needed == 2 and all(sampler.may_pass(OTHER, name) for name in parameters):
        # Fused kernels take only a batch of heads.
        first, *others = (sampler.tensor((1, 2, 2, 2)) for _ in range(3))
        yield first, others


def observe_function(sampler: Sampler, function: Callable[..., Any], signature: str) -> set[str]:
    seen = [observe_call(sampler, function, *call) for call in calls(sampler, signature)]
    return {trait for traits in seen for trait in traits}


def observe_conversion(sampler: Sampler, function: Callable[..., Any]) -> set[str]:
    """`x.half()` gives `x` only if that has the type already."""
    tensors = (sampler.tensor(SHAPE, name) for name in sampler.element_types)
    return {trait for given in tensors for trait in observe_call(sampler, function, given, [])}


def observe_layer(sampler: Sampler, symbol: Symbol) -> set[str]:
    layer = sampler.build(symbol.value)
    if layer is None or sampler.descendants(layer):
        return set()
    with sampler.mode(layer, training=False):
        tensors = (sampler.tensor((2, WIDTH, *[2] * rank)) for rank in range(4))
        return {trait for given in tensors for trait in observe_call(sampler, layer, given, [])}


def call_method(name: str, receiver: Any, *args: Any) -> Any:
    return getattr(receiver, name)(*args)


def operation_traits(sampler: Sampler, symbol: Symbol) -> set[str]:
    table = sampler.table
    if "mutates_input" in table.traits(symbol):
        return set()
    if symbol.kind == "layer":
        return observe_layer(sampler, symbol)
    if symbol.kind == "method":
        method = functools.partial(call_method, symbol.name.rpartition(".")[2])
        traits = observe_function(sampler, method, table.parameters(symbol))
        return traits | observe_conversion(sampler, method)
    if symbol.kind == "function" and sampler.is_operation(symbol):
        signature = table.parameters(symbol)
        rest = signature if signature[:1] in "?*" else signature.partition(", ")[2]
        traits = observe_function(sampler, symbol.value, rest)
        complex_input = sampler.tensor(SHAPE, "complex64")
        return traits | observe_call(sampler, symbol.value, complex_input, [])
    return set()


def view_attributes(sampler: Sampler) -> list[str]:
    given = sampler.tensor((2, 2), "complex64")
    names = [name for name in dir(given) if name[0] != "_"]
    return [name for name in names if sharing(attempt(operator.attrgetter(name), given), given)]
