"""Putting off Ctrl-C and SIGTERM until files are in order."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextlib.contextmanager
def deferring_signals() -> Iterator[list[int]]:
    """Yields the list of those that have come. They take effect when the block ends."""
    received: list[int] = []
    earlier = {
        stop: signal.signal(stop, lambda number, _: received.append(number))
        for stop in _STOPS
        if signal.getsignal(stop) not in (signal.SIG_IGN, None)
    }
    try:
        yield received
    finally:
        for stop, handler in earlier.items():
            signal.signal(stop, handler)
        for number in received:
            signal.raise_signal(number)
