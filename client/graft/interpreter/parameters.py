"""`context.params`, from the class's annotated attributes and the run's settings."""

from __future__ import annotations

import json
import types
from collections.abc import Mapping
from typing import Any

from graft.engine.parameters import SETTING, settings_for
from graft.interpreter import value_types
from graft.interpreter.graph import View
from graft.udf.settings import checked_config


def parameters(
    source: str, program: type, namespace: dict[str, Any], config: Mapping[str, Any], view: View
) -> types.SimpleNamespace:
    """They are checked, and go through JSON, exactly as for a compiled program."""
    annotations = value_types.annotations_of(program) if ".params" in source else {}
    kinds = {
        name: value_types.type_of(written, namespace)
        for name, written in annotations.items()
        if "ClassVar" not in str(written)
    }
    declared = {
        name: {"type": kind.described(), "required": not hasattr(program, name)}
        for name, kind in kinds.items()
    }
    config = checked_config(source, {"parameters": declared}, config)
    given = json.loads(settings_for(declared, config, _engine_id)[SETTING])
    values = {name: given[name] if name in given else getattr(program, name) for name in kinds}
    return types.SimpleNamespace(**{n: kinds[n].given(values[n], view.resolve) for n in kinds})


def _engine_id(id: Any) -> int | str:
    return id if isinstance(id, (int, str)) else str(id)
