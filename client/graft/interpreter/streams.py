"""The module `random` as the runtime has it: a stream for each vertex and call, by SplitMix64."""

from __future__ import annotations

import random
import types
from typing import Any

_MASK = 2**64 - 1
_GOLDEN = 0x9E3779B97F4A7C15


def _mix(z: int) -> int:
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
    return z ^ z >> 31


def _fnv(text: str) -> int:
    digest = 0xCBF29CE484222325
    for byte in text.encode(errors="surrogateescape"):
        digest = (digest ^ byte) * 0x100000001B3 & _MASK
    return digest


class Stream(random.Random):
    def __init__(self, seed: object) -> None:
        self._base = _fnv(str(seed))
        self._state = self._base
        self._pending: tuple[int | str, ...] = ()

    def restart(self, *keys: int | str) -> None:
        """Most calls draw nothing, so the keys are mixed in only at the first draw."""
        self._state, self._pending = self._base, keys

    def _next(self) -> int:
        for key in self._pending:
            word = _fnv(key) if isinstance(key, str) else key & _MASK
            self._state = _mix((self._state ^ word) + _GOLDEN & _MASK)
        self._pending = ()
        self._state = self._state + _GOLDEN & _MASK
        return _mix(self._state)

    def random(self) -> float:
        return (self._next() >> 11) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        while k > 0:
            count = min(k, 64)
            bits, k = bits << count | self._next() >> 64 - count, k - count
        return bits

    def seed(self, a: Any = None, version: int = 2) -> None:
        if a is not None:
            self._state, self._pending = _fnv(repr(a)), ()

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return self.normalvariate(mu, sigma)

    def as_module(self) -> types.ModuleType:
        module = types.ModuleType("random")
        for name in random.__all__:
            setattr(module, name, getattr(self, name, getattr(random, name)))
        return module
