"""What both models share: one query's state, and the context's common methods."""

from __future__ import annotations

import dataclasses
import types
from collections.abc import Mapping
from typing import Any

from graft.engine.host import config_text
from graft.interpreter.graph import View
from graft.interpreter.names import C_MATH
from graft.interpreter.streams import Stream
from graft.interpreter.text import as_text
from graft.interpreter.value_types import Type


class Misfit(BaseException):
    """A number does not fit its type. CPython would not have raised, so no handler may take it."""

    def __init__(self, error: Exception) -> None:
        super().__init__(*error.args)
        self.kind = type(error).__name__


@dataclasses.dataclass
class Query:
    program: Any
    value_type: Type
    message_type: Type
    view: View
    stream: Stream
    config: Mapping[str, Any]
    params: types.SimpleNamespace
    superstep: int = 0

    def fragments(self) -> range:
        return range(len(self.view.inner))

    def as_value(self, value: Any) -> Any:
        try:
            return self.value_type.fit(value)
        except (OverflowError, ValueError) as error:
            raise Misfit(error) from None

    def as_message(self, message: Any) -> Any:
        try:
            return self.message_type.sent(message)
        except (OverflowError, ValueError) as error:
            raise Misfit(error) from None


class _False(str):
    def __bool__(self) -> bool:
        raise ValueError('the setting is the text "false", which counts as true; compare it')


class Context:
    math = C_MATH

    def __init__(self, query: Query) -> None:
        self._query, self._view = query, query.view
        self.params = query.params

    def superstep(self) -> int:
        return self._query.superstep

    def get_config(self, name: str) -> str:
        text = config_text(self._query.config.get(as_text(name), ""))
        return _False(text) if text == "false" else text
