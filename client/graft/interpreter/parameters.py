"""`context.params`, from the class's annotated attributes and the run's settings."""

from __future__ import annotations

import json
import types
from collections.abc import Mapping
from typing import Any

from graft.errors import InputError
from graft.interpreter import value_types
from graft.interpreter.graph import View


def parameters(
    program: type, namespace: dict[str, Any], config: Mapping[str, Any], view: View
) -> types.SimpleNamespace:
    values = {}
    for name, written in value_types.annotations_of(program).items():
        if "ClassVar" in str(written):
            continue
        if name not in config and not hasattr(program, name):
            raise InputError(f"the parameter `{name}` is not given")
        kind, value = value_types.type_of(written, namespace), config.get(name)
        try:
            given = _decoded(value, kind) if name in config else getattr(program, name)
            values[name] = kind.given(given, view.resolve)
        except (TypeError, ValueError, KeyError, OverflowError) as error:
            raise InputError(f"the parameter `{name}` cannot be used: {error}") from None
    return types.SimpleNamespace(**values)


def _decoded(value: Any, kind: value_types.Type) -> Any:
    """The command line gives every value as text."""
    kind = getattr(kind, "present", kind)
    takes_text = isinstance(kind, (value_types.Text, value_types.VertexType))
    return json.loads(value) if isinstance(value, str) and not takes_text else value
