"""A query's settings, and the slips in them that would give a plausible result."""

from __future__ import annotations

import ast
import difflib
import functools
import json
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graft.diagnostics import Diagnostic
from graft.errors import InputError, RunError, warn_of
from graft.udf.getters import assignments, last_name, nodes_of, setting_read

if TYPE_CHECKING:
    from pandas import Series

_ID_CALLS = ("id()", "get_node_id()")
_LOOKUPS = ("get_node()", "get_inner_node()", "get_outer_node()")
_RUN_KEYWORDS = ("directed", "engine", "fragments", "max_supersteps", "seed", "threads")


def run_settings(threads: int | None, seed: int | str | None) -> dict[str, Any]:
    """The runtime reads these from the config, as a program may."""
    if threads is not None and (not isinstance(threads, numbers.Integral) or threads < 1):
        raise InputError(f"`threads` must be a whole number from 1 up, not {threads!r}")
    given = {"threads": threads, "seed": seed}
    return {name: value for name, value in given.items() if value is not None}


def checked_config(
    source: str, interface: Mapping[str, Any] | None, config: Mapping[str, Any]
) -> dict[str, Any]:
    """A setting that nothing reads is an error in a program that declares its parameters."""
    declared = interface["parameters"] if interface else {}
    settings = plain_config({name: config[name] for name in config if name not in declared})
    unread = list(unread_settings(source, settings.keys() - {"seed", "threads"}, declared))
    if declared and unread:
        raise InputError(f"{unread[0].message}; {unread[0].hint}")
    warn_of(unread)
    checked = {**config, **settings}
    if declared:
        _check_parameters(declared, checked)
    return checked


def _check_parameters(declared: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    """Before a graph is loaded or a program built. Only the graph knows its ids."""
    from graft.engine.errors import ParameterError
    from graft.engine.parameters import settings_for

    try:
        again = {name: value for name, value in config.items() if not isinstance(value, Iterator)}
        settings_for(
            {n: p for n, p in declared.items() if n in again or n not in config}, again, str
        )
    except ParameterError as error:
        raise InputError(str(error)) from None


def check_class_reads(source: str, config: Mapping[str, Any]) -> None:
    """`Rank.damping` is the class's own value, whatever the run is given."""
    # A setting whose name is computed may be any.
    nodes = nodes_of(source) if config and _settings_read(source) is not None else ()
    classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    for name in config.keys() - set(map(setting_read, nodes)) - set(_RUN_KEYWORDS):
        reads = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr == name]
        if reads and all(getattr(read.value, "id", None) in classes for read in reads):
            message = f"`{ast.unparse(reads[0])}` is a constant, so `{name}=` would change nothing"
            hint = f"give it an annotation in the program's class, and read context.params.{name}"
            located = Diagnostic("error", "ValueError", message, line=reads[0].lineno, hint=hint)
            raise RunError(message, [located])


def plain_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers and text only: GraphScope would hand the program an empty string for the rest."""
    plain = {}
    for name, value in config.items():
        plain[name] = value.item() if getattr(value, "shape", None) == () else value
        if not isinstance(plain[name], (str, int, float)):
            raise InputError(f"`{name}` must be a number or text, not {type(value).__name__}")
    return plain


def unread_settings(
    source: str, settings: Iterable[str], declared: Iterable[str] = ()
) -> Iterator[Diagnostic]:
    read = _settings_read(source)
    if read is None:
        return
    keys = [*read, *declared]
    for name in sorted(set(settings) - set(keys)):
        hint = f"it reads {', '.join(f'`{key}`' for key in sorted(set(keys))) or 'none'}"
        if nearest := difflib.get_close_matches(name, [*keys, *_RUN_KEYWORDS], 1):
            hint = f"did you mean `{nearest[0]}`?"
        message = f"the program never reads the setting `{name}`"
        yield Diagnostic("warning", "unread-setting", message, hint=hint)


@functools.lru_cache(4)
def _settings_read(source: str) -> Sequence[str] | None:
    """None if a name is computed, and may be any."""
    nodes = nodes_of(source)
    uses = [each for each in nodes if getattr(each, "attr", None) == "get_config"]
    keys = [key for key in map(setting_read, nodes) if key is not None]
    return keys if nodes and len(keys) >= len(uses) else None


def unknown_vertices(
    source: str, config: Mapping[str, Any], ids: Series[Any]
) -> Iterator[Diagnostic]:
    """For the settings that name a vertex. One may be left out if another is given."""
    reads = _vertex_reads(nodes_of(source))
    for key in [key for key in reads if key in config] or reads:
        value = config.get(key, "")
        if not isinstance(value, (str, int, float)):
            continue
        text = value if isinstance(value, str) else json.dumps(value)
        if _has_id(ids, text):
            continue
        problem = f"is `{text}`, and no vertex has that id" if key in config else "is not given"
        hint = f"ids are compared as text; one is `{ids.iloc[0]}`" if len(ids) else None
        message = f"the setting `{key}` {problem}"
        yield Diagnostic("warning", "no-such-vertex", message, line=reads[key].lineno, hint=hint)


def _has_id(ids: Series[Any], text: str) -> bool:
    if ids.dtype.kind in "iu":
        return bool(re.fullmatch("0|-?[1-9][0-9]*", text) and (ids == int(text)).any())
    return bool((ids == text).any()) or text in map(str, ids.tolist())


def _vertex_reads(nodes: Sequence[ast.AST]) -> dict[str, ast.expr]:
    """The settings that are compared with an id or looked up as one, directly or by a variable."""
    values: dict[str, ast.expr | None] = {}
    for name, value in assignments(nodes):
        values[name] = None if name in values else value
    reads = {}
    for operand in (each for node in nodes for each in _id_operands(node)):
        read = values.get(operand.id) if isinstance(operand, ast.Name) else operand
        if read is not None and (key := setting_read(read)) is not None:
            reads[key] = read
    return reads


def _id_operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call) and last_name(node) in _LOOKUPS:
        return node.args[1:2]
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.Eq, ast.NotEq)):
        sides = [node.left, node.comparators[0]]
        return sides if any(last_name(side) in _ID_CALLS for side in sides) else []
    return []
