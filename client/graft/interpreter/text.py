"""GraphScope's spellings for text and containers, which plain Python does not have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Bytes(bytes):
    """What `b"..."` and `encode()` give: bytes to a library, and text to the program's own text."""

    def __str__(self) -> str:
        return self.decode(errors="surrogateescape")

    def __repr__(self) -> str:
        return repr(str(self))

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __hash__(self) -> int:
        return hash(str(self))

    def __eq__(self, other: object) -> bool:
        return bool(str(self) == as_text(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Any) -> Any:
        return str(self) + other if isinstance(other, str) else Bytes(bytes(self) + other)

    def __radd__(self, other: Any) -> Any:
        return other + str(self) if isinstance(other, str) else Bytes(other + bytes(self))


def as_text(value: Any) -> Any:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value


def member(owner: Any, name: str) -> Any:
    """`owner.name`, for one of `MEMBERS`."""
    if name == "encode" and isinstance(owner, (str, bytes)):
        return lambda *how, **more: Bytes(as_text(owner).encode(*how, **more))
    return getattr(owner, name) if hasattr(owner, name) else _STAND_INS[name](owner)


def append(owner: Any, item: Any) -> Any:
    """The new value of a local after `owner.append(item)`."""
    if isinstance(owner, (str, bytes)):
        return as_text(owner) + as_text(item)
    owner.append(item)
    return owner


def to_string(number: Any) -> str:
    """C++'s, which gives a float six decimals."""
    return f"{number:f}" if isinstance(number, float) else f"{number:d}"


def string(text: Any = "") -> Any:
    return as_text(text)


_STAND_INS: dict[str, Callable[[Any], Any]] = {
    "size": lambda owner: lambda: len(owner),
    "empty": lambda owner: lambda: not len(owner),
    "first": lambda owner: owner[0],
    "second": lambda owner: owner[1],
    "decode": lambda owner: lambda *_, **__: str.__str__(owner),
    "encode": lambda owner: owner.encode,
}
MEMBERS = frozenset(_STAND_INS)
