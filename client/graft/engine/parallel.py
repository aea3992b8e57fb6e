"""Work on large arrays, on every core. NumPy and Arrow release the interpreter's lock."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from .columns import Array

Part = TypeVar("Part")
Done = TypeVar("Done")

_ROWS_AT_ONCE = 1 << 17


def map_parts(work: Callable[[Part], Done], parts: Sequence[Part]) -> list[Done]:
    if len(parts) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, parts))


def take(values: Array, rows: Array) -> Array:
    """`values[rows]`, which mostly waits for memory."""
    if values.dtype == object or np.ma.isMaskedArray(values):
        return values.take(rows)
    taken = np.empty(len(rows), values.dtype)

    def fill(start: int) -> None:
        part = slice(start, start + _ROWS_AT_ONCE)
        taken[part] = values.take(rows[part])

    map_parts(fill, range(0, len(rows), _ROWS_AT_ONCE))
    return taken
