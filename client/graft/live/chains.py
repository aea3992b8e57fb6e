"""Finding the layers that feed one another, by running the network."""

from __future__ import annotations

import collections
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any

from graft.live.framework import Framework
from graft.live.templates import Arguments

# Runs the network with each call of a layer passed through the watcher, and gives its outputs.
Watcher = Callable[[Any, Callable[..., Any], Arguments], Any]
Watch = Callable[[Watcher], "list[Any]"]
Pair = tuple[int, int]


def successors(
    framework: Framework, network: Any, watch: Watch, is_link: Callable[[Any, Any], bool]
) -> tuple[dict[int, int], set[int]]:
    """By identity: for a layer, the one that alone gets all its results. Also those among the
    latter that are shared, and get other values too."""
    calls: collections.Counter[int] = collections.Counter()
    fed: collections.Counter[Pair] = collections.Counter()
    makers: dict[tuple[FrameType, int], tuple[Any, Any]] = {}

    def trace(layer: Any, callee: Callable[..., Any], arguments: Arguments) -> Any:
        calls[id(layer)] += 1
        frame = _caller()
        for value in arguments.in_order()[:1]:
            _, maker = makers.get((frame, id(value)), (None, None))
            if maker is not None and is_link(maker, layer):
                fed[id(maker), id(layer)] += 1
        result = arguments.pass_to(callee)
        makers[frame, id(result)] = result, layer
        return result

    outputs = watch(trace)
    makers.clear()
    pairs = [pair for pair, count in fed.items() if calls[pair[0]] == count]
    found = dict(_exclusive(framework, watch, pairs, outputs))
    for first, second in _neighbours(framework, network):
        if is_link(first, second) and not calls[id(first)] and not calls[id(second)]:
            found[id(first)] = id(second)
    return found, {second for first, second in found.items() if calls[first] != calls[second]}


def _caller() -> FrameType:
    """A chain lies within one function, which may be a container's."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame


def _neighbours(framework: Framework, network: Any) -> Iterator[tuple[Any, Any]]:
    for _, holder in framework.walk(network):
        if framework.is_sequence(holder):
            layers = list(framework.children(holder).values())
            yield from zip(layers, layers[1:])


def _exclusive(
    framework: Framework, watch: Watch, pairs: Sequence[Pair], outputs: list[Any]
) -> list[Pair]:
    """Those whose value nothing else reads: the outputs stay if all others get a false one."""
    firsts, seconds = ({pair[side] for pair in pairs} for side in (0, 1))
    true_values: dict[int, tuple[Any, Any]] = {}

    def deceive(layer: Any, callee: Callable[..., Any], arguments: Arguments) -> Any:
        if id(layer) in seconds and id(value := arguments.in_order()[0]) in true_values:
            arguments = arguments.with_input(0, true_values.pop(id(value))[1])
        result = arguments.pass_to(callee)
        if id(layer) not in firsts or not isinstance(result, framework.tensor):
            return result
        false = result * -3 + 1
        true_values[id(false)] = false, result
        return false

    if not pairs or all(map(framework.equal, watch(deceive), outputs)):
        return list(pairs)
    halves = [pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]] if len(pairs) > 1 else []
    return [pair for half in halves for pair in _exclusive(framework, watch, half, outputs)]
