"""Pairing the weights of a live edit with those of the rewritten source."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Collection, Mapping
from typing import Any

from graft.live.actions import fill
from graft.live.edit import LiveEdit
from graft.live.framework import Framework

Shape = tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Layout:
    """A network's state without its values. `ties` are the sets of keys that name one tensor.

    Of a live edit, `additions` are the own names and shapes of its added layers' tensors, and
    `movable` are the paths under which the source may hold a tensor by another key.
    """

    shapes: dict[str, Shape]
    ties: set[frozenset[str]]
    additions: set[tuple[str, Shape]] = dataclasses.field(default_factory=set)
    movable: Collection[str] = ()

    @classmethod
    def of(cls, framework: Framework, network: Any, live: LiveEdit | None = None) -> Layout:
        state = {k: v for k, v in framework.state(network).items() if framework.has_values(v)}
        keys = collections.defaultdict(set)
        for key, tensor in state.items():
            keys[id(tensor)].add(key)
        additions = {
            (_own_name(key), tuple(tensor.shape))
            for layer in (live.additions if live else [])
            for key, tensor in framework.state(layer).items()
            if id(tensor) not in keys
        }
        shapes = {key: tuple(tensor.shape) for key, tensor in state.items()}
        ties = {frozenset(each) for each in keys.values() if len(each) > 1}
        return cls(shapes, ties, additions, live.movable if live else ())


@dataclasses.dataclass(frozen=True)
class Pairing:
    """`sources` has, for a key of the rewritten source, that of the live edit. `fresh` are the
    keys of added layers, and `faults` say in words where the two differ."""

    sources: dict[str, str]
    fresh: list[str]
    faults: list[str]

    @classmethod
    def of(cls, live: Layout, new: Layout) -> Pairing:
        sources = {key: key for key, shape in new.shapes.items() if live.shapes.get(key) == shape}
        missing = [key for key in live.shapes if key not in sources]
        for key in [each for each in missing if _is_under(each, live.movable)]:
            alike = (
                k for k in new.shapes if k not in sources and _form(new, k) == _form(live, key)
            )
            if moved := next(alike, None):
                sources[moved] = key
                missing.remove(key)
        aliases = {key for tie in new.ties if not tie.isdisjoint(sources) for key in tie}
        others = [key for key in new.shapes if key not in sources and key not in aliases]
        fresh = [key for key in others if _form(new, key) in live.additions]
        faults = [
            f"{start} {listing(keys)}"
            for start, keys in (
                ("it lacks", [key for key in missing if key not in new.shapes]),
                ("it has the wrong shape for", [key for key in missing if key in new.shapes]),
                ("it also has", [k for k in others if k not in fresh and k not in live.shapes]),
            )
            if keys
        ]
        return cls(sources, fresh, faults + _tie_faults(live, new, sources))

    def load(self, framework: Framework, network: Any, values: Mapping[str, Any]) -> None:
        """Gives the rewritten network the live edit's weights."""
        state = framework.state(network)
        for key, source in self.sources.items():
            framework.assign(state[key], values[source])

    def fill(self, framework: Framework, network: Any) -> None:
        state = framework.state(network)
        for key in self.fresh:
            fill(framework, key, state[key])


def _tie_faults(live: Layout, new: Layout, sources: Mapping[str, str]) -> list[str]:
    wanted = {tie.intersection(sources.values()) for tie in live.ties}
    found = {frozenset(sources[key] for key in tie if key in sources) for tie in new.ties}
    faults = []
    for verb, ties, others in (("no longer ties", wanted, found), ("ties", found, wanted)):
        lone = [sorted(tie) for tie in ties if len(tie) > 1 and not any(tie <= o for o in others)]
        faults += [f"it {verb} {listing(tie)}" for tie in sorted(lone)[:1]]
    return faults


def _own_name(key: str) -> str:
    return key.rpartition(".")[2]


def _form(layout: Layout, key: str) -> tuple[str, Shape]:
    return _own_name(key), layout.shapes[key]


def _is_under(key: str, paths: Collection[str]) -> bool:
    return any(key.startswith(f"{path}.") for path in paths)


def listing(names: Collection[str], most: int = 4) -> str:
    shown = ", ".join(list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
