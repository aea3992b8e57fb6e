"""`graft.Graph`: tables, files and other libraries' graphs in, and results out."""

from graft.errors import RunError

try:
    import pandas  # noqa: F401
    import pyarrow  # noqa: F401
except ModuleNotFoundError as missing:
    raise RunError(f"a graph needs {missing.name}: install graft-client[notebook]") from None
