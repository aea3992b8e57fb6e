"""Finding the source of a live network."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graft.capture import Capture, is_standard
from graft.diagnostics import Diagnostic
from graft.errors import InputError
from graft.excerpts import Listing, find_definition, namespace_of, values_of
from graft.project.modules import FRAMEWORKS
from graft.project.submission import Submission, gather_one

NOTEBOOK_FILE = "notebook.py"


@dataclasses.dataclass
class Sources:
    """The files of a request. `listing` tells where the lines of NOTEBOOK_FILE came from."""

    submission: Submission
    warnings: list[Diagnostic]
    listing: Listing | None = None

    @classmethod
    def from_network(cls, network: Any, exclude: Sequence[str] | None) -> Sources:
        """The source of a network's class, its bases, and the classes of its parts."""
        classes = own_classes(network)
        if not classes:
            raise InputError(
                f"no source of yours was found for this {_class_of(network).__name__}; "
                "give a network whose class is in a file or a cell, or the source as text"
            )
        files = {each: file_of(each) for each in classes}
        paths = sorted({path for path in files.values() if path})
        sources = cls(*gather_one(paths, exclude, with_dependents=False))
        if in_cells := [each for each, path in files.items() if path is None]:
            sources.listing = _capture(in_cells)
            sources.submission.add_text(NOTEBOOK_FILE, sources.listing.text)
        return sources


def _class_of(network: Any) -> type:
    return network if isinstance(network, type) else type(network)


def own_classes(network: Any) -> list[type]:
    parts = [network]
    if not isinstance(network, type):
        if hasattr(network, "cells_and_names"):
            parts += [cell for _, cell in network.cells_and_names()]
        elif hasattr(network, "modules"):
            parts += network.modules()
    classes = dict.fromkeys(base for part in parts for base in _class_of(part).__mro__)
    return [
        each
        for each in classes
        if each.__module__.partition(".")[0] not in FRAMEWORKS
        and not is_standard(each)
        and (file_of(each) or find_definition(each))
    ]


def file_of(cls: type) -> Path | None:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(file).absolute() if file and file.endswith(".py") else None


def _capture(classes: list[type]) -> Listing:
    first, *others = classes
    excerpt = find_definition(first)
    assert excerpt is not None
    used = values_of(excerpt.free_names() - {first.__name__}, namespace_of(first))
    capture = Capture(lambda each: each.__module__ == first.__module__, strict=False)
    parts = {each.__name__: each for each in others}
    return capture.module(excerpt, used, parts, keep_line_numbers=False)
