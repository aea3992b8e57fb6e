"""When a query that has not halted is stopped."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

import numpy as np

from .columns import Array

# As `max_supersteps`: stop only once the run makes no more progress.
WHILE_PROGRESSING = -1
_PATIENCE = 10_000
_WINDOW = 1_000


class Limit:
    """Past 10,000 supersteps a run makes progress while, in each thousand, a set of vertices
    changes its values that has not done so before. A wave along a long path does; vertices that
    forget to halt, or count for ever, do not."""

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._last: Array | None = None
        self._seen: set[bytes] = set()

    def is_reached(self, supersteps: int, values: Callable[[], Array]) -> bool:
        """`values` gives one for each vertex."""
        if self._limit != WHILE_PROGRESSING:
            return self._limit is not None and supersteps >= self._limit
        if supersteps < _PATIENCE - 2 * _WINDOW or supersteps % _WINDOW:
            return False
        return not self._has_progressed(values()) and supersteps >= _PATIENCE

    def _has_progressed(self, now: Array) -> bool:
        last, self._last = self._last, now
        if last is None:
            return True
        changed = np.asarray((last != now) & ((last == last) | (now == now)), bool)  # NaN stays NaN
        mark = hashlib.sha256(np.packbits(changed).tobytes()).digest()
        is_new = mark not in self._seen
        self._seen.add(mark)
        return is_new and bool(changed.any())
