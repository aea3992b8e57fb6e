"""A checkpoint's file, and the place of the model's tensors in it."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping
from typing import Any

from graft.live.framework import Framework
from graft.live.weights import listing

# Where training scripts keep the model, beside an epoch or an optimizer.
_ENTRIES = ("state_dict", "model_state_dict", "model", "net", "module")


class Checkpoint:
    """`table` has the tensors. It is the file's `content`, or the `entry` of that."""

    def __init__(self, framework: Framework, path: str) -> None:
        self._framework = framework
        self.content = framework.read_checkpoint(path)
        if not isinstance(self.content, Mapping):
            raise ValueError(f"it holds a {type(self.content).__name__}, and no table of tensors")
        entries = (name for name in _ENTRIES if isinstance(self.content.get(name), Mapping))
        self.entry = next(entries, None)
        self.table: Mapping[str, Any] = self.content[self.entry] if self.entry else self.content

    def prefix(self, names: Collection[str]) -> str:
        """What a wrapper such as DistributedDataParallel has put before the model's names."""
        first = next(iter(names), "")
        keys = (key for key in self.table if isinstance(key, str) and key.endswith(f".{first}"))
        choices = ["", *(key.removesuffix(first) for key in keys)]
        return max(choices, key=lambda start: sum(start + name in self.table for name in names))

    def load_into(self, network: Any) -> None:
        """Strictly, except that tensors which are tied need be there only once."""
        framework = self._framework
        names = framework.stored_names(network)
        prefix = self.prefix(names.values())
        stored = {k.removeprefix(prefix): v for k, v in self.table.items() if k.startswith(prefix)}
        values = {key: stored.pop(name) for key, name in names.items() if name in stored}
        state = framework.state(network)
        missing, others = framework.restore(network, {**stored, **values})
        loaded = {id(state[key]) for key in values}
        faults = []
        if lacking := [names[key] for key in missing if id(state[key]) not in loaded]:
            faults.append(f"it lacks {listing(lacking)}")
        if others:
            faults.append(f"the model has no {listing(others)}")
        if faults:
            raise ValueError("; ".join(faults))

    def write(self, table: Mapping[str, Any], path: str, network: Any, prefix: str) -> None:
        """A copy with another table."""
        table = self._framework.with_versions(table, network, prefix)
        if self.entry and not path.endswith(".safetensors"):
            content = copy.copy(self.content)
            content[self.entry] = table
            table = content
        self._framework.write_checkpoint(table, path)
