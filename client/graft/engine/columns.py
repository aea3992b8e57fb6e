"""Turns the sequences that callers give into columns of one type."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from .errors import GraphError

Array = NDArray[Any]
Values = Union[Sequence[Any], Array]

# As GraphScope's schema methods spell them.
_TYPE_NAMES = {
    "bool": "BOOL",
    "int8": "CHAR",
    "uint8": "UCHAR",
    "int16": "SHORT",
    "uint16": "USHORT",
    "int32": "INT",
    "uint32": "UINT",
    "int64": "LONG",
    "uint64": "ULONG",
    "float16": "FLOAT",
    "float32": "FLOAT",
    "float64": "DOUBLE",
    "object": "STRING",
}


@dataclass(frozen=True)
class Column:
    """A property. Most programs read few, so its values are loaded when one first does.

    They are `str` objects, or numbers that may be masked, or voids if no getter reads them.
    """

    name: str
    type_name: str
    size: int
    load: Callable[[], Array]

    @classmethod
    def of(cls, name: str, values: Array) -> Column:
        return cls(name, type_name_of(values.dtype), len(values), lambda: values)

    @functools.cached_property
    def values(self) -> Array:
        return self.load()


def type_name_of(dtype: np.dtype[Any]) -> str:
    return _TYPE_NAMES[dtype.name]


def typed_array(values: Values, what: str) -> Array:
    """Copy `values` into an array of numbers or of `str`, refusing a mixture."""
    # Left to itself, NumPy would turn [1, "a"] into text and [2**63, 1] into floats.
    array = np.array(values) if hasattr(values, "dtype") else np.array(list(values), dtype=object)
    if array.ndim != 1:
        raise GraphError(f"{what} must be a flat sequence")
    if array.dtype.kind in "biuf" and array.dtype.name in _TYPE_NAMES:
        return array
    array = array.astype(object)
    kinds = set(map(type, array))
    if kinds and all(issubclass(kind, str) for kind in kinds):
        return array
    if kinds and kinds <= {bool, np.bool_}:
        return array.astype(bool)
    try:
        if all(issubclass(kind, Integral) for kind in kinds):
            return array.astype(np.int64)
        if all(issubclass(kind, Real) for kind in kinds):
            return array.astype(np.float64)
    except OverflowError:
        raise GraphError(f"{what} must fit in 64 bits") from None
    found = ", ".join(sorted(kind.__name__ for kind in kinds))
    raise GraphError(f"{what} must be all numbers or all text; found {found}")


def id_array(values: Values, what: str) -> Array:
    """Copy vertex ids into an array of int64 or of `str`."""
    array = typed_array(values, what)
    if array.dtype == object:
        return array
    if array.size and array.dtype.kind not in "iu":
        raise GraphError(f"{what} must be integers or text, not {array.dtype}")
    if array.size and int(array.max()) > np.iinfo(np.int64).max:
        raise GraphError(f"{what} must fit in 64 signed bits")
    return array.astype(np.int64, copy=False)


def join_ids(arrays: Sequence[Array]) -> Array:
    """Concatenate arrays of ids, which must be of one kind."""
    filled = [array for array in arrays if array.size]
    if len({array.dtype for array in filled}) > 1:
        raise GraphError("vertex ids must be all integers or all text")
    return np.concatenate(filled) if filled else np.zeros(0, np.int64)
