"""Gives each distinct id a position, in the order of the ids."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graft.engine.parallel import map_parts
from graft.errors import InputError
from graft.graphs.properties import Values, is_text
from graft.graphs.table import is_whole

Positions = NDArray[np.uint32]


def number(columns: Sequence[Values]) -> tuple[pd.Index, list[Positions]]:
    """The distinct ids of all the columns, sorted, and each column as positions among them."""
    if all(isinstance(getattr(each, "type", None), pa.DictionaryType) for each in columns):
        return _number_encoded(columns)
    arrays = _in_one_type(columns)
    if arrays is None:
        return _number_objects(columns)
    ids, positions = _number_by_table(arrays) or _number_by_hashing(arrays)
    kinds = {getattr(column, "type", None) for column in columns}
    if len(kinds) == 1 and pa.types.is_integer(kind := kinds.pop()):
        ids = ids.cast(kind)
    return pd.Index(ids.to_pandas()), positions


def index_of(nodes: Any) -> pd.Index:
    """Python objects as ids. pandas, left to itself, would make floats of large integers."""
    ids: pd.Index = pd.Index(nodes, dtype=object, tupleize_cols=False)
    if ids.inferred_type == "integer" and min(nodes) >= -(2**63) and max(nodes) < 2**63:
        return ids.astype(np.int64)
    return ids


def engine_ids(ids: pd.Index) -> NDArray[Any]:
    """The engine has 64-bit integers and text."""
    if ids.empty or (ids.dtype.kind in "iu" and int(ids.max()) < 2**63):
        return ids.to_numpy(np.int64)
    if ids.inferred_type == "string":
        return ids.to_numpy(object)
    texts = pd.Index([str(each) for each in ids], dtype=object)
    if texts.has_duplicates:
        raise InputError(
            f"two vertices are both written `{texts[texts.duplicated()][0]}`, and a program sees "
            "ids as text; give all ids one type"
        )
    return texts.to_numpy()


def _in_one_type(columns: Sequence[Values]) -> list[pa.ChunkedArray] | None:
    """As text or integers, if that changes no id."""
    arrays = [column for column in columns if not isinstance(column, np.ndarray)]
    if len(arrays) < len(columns):
        return None
    filled = [array for array in arrays if len(array)]
    if filled and all(is_text(array.type) for array in filled):
        kinds = [pa.large_string()]
    else:
        kinds = [pa.int64(), pa.uint64()] if all(map(_holds_integers, filled)) else []
    for kind in kinds:
        try:
            return [each.cast(kind) if len(each) else pa.chunked_array([], kind) for each in arrays]
        except pa.ArrowInvalid:
            continue
    return None


def _holds_integers(array: pa.ChunkedArray) -> bool:
    """`1.0` and `1` are one vertex in pandas, and `src=1` must find it."""
    if pa.types.is_floating(array.type):
        return is_whole(array) and bool(pc.max(pc.abs(array)).as_py() < 2**53)
    return bool(pa.types.is_integer(array.type))


def _number_encoded(columns: Sequence[Any]) -> tuple[pd.Index, list[Positions]]:
    """For columns of one chunk that share a dictionary, as a text file's do."""
    ids, (place,) = number([pa.chunked_array([columns[0].chunk(0).dictionary])])
    return ids, [place.take(column.chunk(0).indices.to_numpy()) for column in columns]


def _number_by_table(arrays: list[pa.ChunkedArray]) -> tuple[pa.Array, list[Positions]] | None:
    """For integers from 0 up with few gaps, which index a table far sooner than they hash."""
    if arrays[0].type != pa.int64() or not all(map(len, arrays)):
        return None
    bounds = [bound for array in arrays for bound in pc.min_max(array).as_py().values()]
    if min(bounds) < 0 or max(bounds) > 2 * sum(map(len, arrays)):
        return None
    chunks = [[chunk.to_numpy() for chunk in array.chunks] for array in arrays]
    is_id = np.zeros(max(bounds) + 1, bool)
    for chunk in (chunk for column in chunks for chunk in column):
        is_id[chunk] = True
    place = np.cumsum(is_id, dtype=np.uint32) - np.uint32(1)
    positions = [np.concatenate(map_parts(place.take, column)) for column in chunks]
    return pa.array(np.flatnonzero(is_id)), positions


def _number_by_hashing(arrays: list[pa.ChunkedArray]) -> tuple[pa.Array, list[Positions]]:
    joined = pa.chunked_array([chunk for array in arrays for chunk in array.chunks], arrays[0].type)
    if not len(joined):
        return pa.array([], joined.type), [np.zeros(0, np.uint32) for _ in arrays]
    # The chunks come back with one dictionary.
    chunks = joined.dictionary_encode().chunks
    ids = chunks[0].dictionary
    order = pc.sort_indices(ids).to_numpy()
    codes = [chunk.indices.to_numpy() for chunk in chunks]
    return ids.take(order), _positions(order, codes, arrays)


def _number_objects(columns: Sequence[Values]) -> tuple[pd.Index, list[Positions]]:
    objects = [
        each if isinstance(each, np.ndarray) else each.to_pandas().to_numpy(object)
        for each in columns
    ]
    try:
        codes, ids = pd.factorize(np.concatenate(objects))
    except TypeError as error:
        raise InputError(f"a column of ids holds an {error}") from None
    are_numbers = all(isinstance(each, Real) for each in ids)
    order = np.argsort(ids if are_numbers else np.array(list(map(str, ids)), dtype=object))
    return index_of(ids[order]), _positions(order, [codes], columns)


def _positions(
    order: NDArray[Any], codes: Sequence[NDArray[Any]], columns: Sequence[Values]
) -> list[Positions]:
    place = np.empty(len(order), np.uint32)
    place[order] = np.arange(len(order), dtype=np.uint32)
    joined = np.concatenate(map_parts(place.take, codes))
    return np.split(joined, np.cumsum([len(column) for column in columns])[:-1])
