"""Where top-level modules are, without importing them.

Another interpreter runs this text too, so it stands alone and suits any Python 3.
"""

import sys

if __name__ == "__main__" and not sys.path[0]:
    del sys.path[0]  # the current folder, whose files could stand in for the imports below

import importlib.util  # noqa: E402
import json  # noqa: E402


def locations(name: str) -> "list[str]":
    """A module's file, or a package's folders."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    return list(spec.submodule_search_locations or filter(None, [spec.origin]))


if __name__ == "__main__":
    print("\n" + json.dumps({name: locations(name) for name in sys.argv[1:]}))
