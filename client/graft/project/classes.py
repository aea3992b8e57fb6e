"""Noticing a `class` glob that picks nothing, with which a check would pass for ever.

The server cannot judge this: it may see only one of a run's requests.
"""

from __future__ import annotations

import difflib
import fnmatch
import re
from collections.abc import Iterable, Mapping
from typing import Any

from graft.diagnostics import Diagnostic

# Not `ast`: the server may parse newer syntax than this interpreter does.
_CLASS = re.compile(r"\bclass[\s\\]+(\w+)[\s\\]*[(:\[]")


def unseen_classes(options: Mapping[str, Any], texts: Iterable[str]) -> list[Diagnostic]:
    """For options that the server has accepted. Under `strict`, each is an error."""
    globs = options.get("class") or []
    globs = [glob for glob in ([globs] if isinstance(globs, str) else globs) if glob != "*"]
    if not globs:
        return []
    names = {name for text in texts for name in _CLASS.findall(text)}
    severity = "error" if options.get("strict") else "warning"
    return [
        Diagnostic(severity, "unseen-class", f"no class matches `{glob}`", hint=_hint(glob, names))
        for glob in globs
        if not any(fnmatch.fnmatchcase(name, glob.replace("[^", "[!")) for name in names)
    ]


def _hint(glob: str, names: Iterable[str]) -> str:
    by_folded = {name.casefold(): name for name in sorted(names)}
    if nearest := difflib.get_close_matches(glob.rpartition(".")[2].casefold(), by_folded, 1):
        return f"did you mean `{by_folded[nearest[0]]}`?"
    return "`class` takes globs on a class's own name, one name to a glob"
