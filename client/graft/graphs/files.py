"""Tables from Parquet and text files."""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from graft.errors import InputError
from graft.graphs.table import Table, from_arrow

_OTHER_FORMATS = {
    b"%%MatrixMarket": "a Matrix Market file; read it with scipy.io.mmread",
    b"PK\x03\x04": "a workbook or a zip file; save the table as CSV or Parquet",
}


def read_table(path: str | os.PathLike[str], from_text: Callable[[str, bytes], Table]) -> Table:
    """The content tells the format. A folder holds the parts of one Parquet table."""
    file = os.fspath(path)
    try:
        if Path(file).is_dir():
            return _from_parquet(file, file)
        content = Path(file).read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        if content.startswith(b"PAR1") and not content[4:5].isalnum():
            return _from_parquet(file, pa.BufferReader(content))
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise InputError(
            f"cannot read {file}: {getattr(error, 'strerror', None) or error}"
        ) from None
    for start, description in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise InputError(f"{file}:1: this is {description}")
    return from_text(file, content)


def _from_parquet(file: str, source: str | pa.NativeFile) -> Table:
    import pyarrow.parquet

    return from_arrow(pyarrow.parquet.read_table(source), file)
