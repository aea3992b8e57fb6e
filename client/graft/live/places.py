"""Where a network holds its layers."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Mapping
from typing import Any

from graft.live.construction import construction_of
from graft.live.framework import Framework
from graft.live.matching import Subject


@dataclasses.dataclass(frozen=True)
class Place:
    """`owner` is the innermost holder whose class is not the framework's, and `attributes` are
    the names that lead from it to the layer."""

    path: str
    holder: Any
    name: str
    owner: Any
    attributes: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Held:
    """A layer, with each of its places."""

    layer: Any
    places: list[Place]

    @property
    def path(self) -> str:
        return self.places[0].path

    @property
    def variables(self) -> dict[str, Any]:
        """What a template can name, had it been written where the layer is built."""
        owner = self.places[0].owner
        module = getattr(sys.modules.get(type(owner).__module__), "__dict__", {})
        return {**module, **construction_of(self.layer).variables, "self": owner}

    def subjects(self, framework: Framework, file_names: Mapping[str, str]) -> list[Subject]:
        """The layer as a match sees it, at each place. `file_names` are by path."""
        built = construction_of(self.layer)
        # A parametrisation or a lazy layer's first call changes the class of a built layer.
        kinds = [type(self.layer)]
        if hasattr(self.layer, "parametrizations"):
            kinds.append(type(self.layer).__bases__[0])
        kinds += filter(None, [getattr(self.layer, "cls_to_become", None)])
        kinds += [cls for cls in built.arguments if getattr(cls, "cls_to_become", None) is kinds[0]]
        return [
            Subject(
                self.layer,
                kinds,
                built.by_name(),
                [name for name in place.attributes if not name.isdigit()],
                [cls.__name__ for cls in type(place.owner).__mro__ if not framework.owns(cls)],
                [file_names.get(file, file)],
            )
            for place in self.places
            for file in [built.stack[0][0] if built.stack else file_of(type(place.owner))]
        ]


def file_of(cls: type) -> str:
    return getattr(sys.modules.get(cls.__module__), "__file__", None) or ""


def held_layers(framework: Framework, network: Any) -> dict[int, Held]:
    """By identity, outer layers first."""
    found: dict[int, Held] = {}
    above: dict[str, tuple[Any, Any, tuple[str, ...]]] = {"": (network, network, ())}
    for path, layer in framework.walk(network):
        if not path:
            continue
        outer, _, name = path.rpartition(".")
        holder, owner, names = above[outer]
        place = Place(path, holder, name, owner, (*names, name))
        found.setdefault(id(layer), Held(layer, [])).places.append(place)
        is_plain = framework.owns(type(layer))
        above[path] = (layer, owner, place.attributes) if is_plain else (layer, layer, ())
    return found
