"""Loads a graph into a GraphScope session, so that a program reads there what it reads here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from graft.errors import InputError
from graft.graphs.parts import Parts
from graft.graphs.properties import Property, is_text

# `missing_integer` in the runtime's graphscope_graph.h.
_MISSING_INTEGER = -0x7F4E554C4C4E554C


def load(parts: Parts, ids: NDArray[Any], session: Any, vertex_label: str, edge_label: str) -> Any:
    """With no edge id and no id among the properties, so that they keep their numbers."""
    try:
        import graphscope
    except ModuleNotFoundError:
        raise InputError("GraphScope is not installed: pip install graphscope") from None

    graph = (session or graphscope.get_default_session()).g(
        directed=parts.directed,
        oid_type="string" if ids.dtype == object else "int64",
        generate_eid=False,
        retain_oid=False,
    )
    graph = graph.add_vertices(_frame([ids], parts.vertex_properties), vertex_label)
    edges = _frame([ids[parts.sources], ids[parts.targets]], parts.edge_properties)
    return graph.add_edges(edges, edge_label, src_label=vertex_label, dst_label=vertex_label)


def _frame(ids: Sequence[NDArray[Any]], properties: Sequence[Property]) -> pd.DataFrame:
    columns = {f"graft_id_{index}": pd.Series(each) for index, each in enumerate(ids)}
    return pd.DataFrame({**columns, **{each.name: _column(each) for each in properties}})


def _column(column: Property) -> pd.Series[Any]:
    """GraphScope takes only a few of NumPy's types."""
    values = column.readable()
    if values is None:
        raise InputError(
            f"GraphScope cannot hold the property `{column.name}`, which is not numbers, dates or "
            "text; leave it out of the table"
        )
    if is_text(values.type):
        return pd.Series(values.fill_null("").to_numpy(), dtype=object)
    if pa.types.is_floating(values.type):
        return pd.Series(values.to_numpy(), dtype=np.float64)
    try:
        return pd.Series(values.cast(pa.int64()).fill_null(_MISSING_INTEGER).to_numpy())
    except pa.ArrowInvalid:
        raise InputError(f"GraphScope cannot hold `{column.name}`, which passes 2**63") from None
