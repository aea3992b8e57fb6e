"""The models of a trial, as a user names them."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

from graft.errors import InputError
from graft.trial.job import File, Model, Shape
from graft.trial.pickling import dumps

_INPUT = re.compile(r"(?:(\w+)=)?(\d+(?:[,x]\d+)*,?|)(?::([a-z]\w*)(?::([1-9]\d*))?)?")
_ALIASES = {"int": "int64", "long": "int64", "float": "float32"}
_ALIASES |= {"half": "float16", "double": "float64"}
_TYPES = ["bool", "uint8", "int8", "int16", "int32", "int64"]
_TYPES += ["bfloat16", "float16", "float32", "float64"]


def model_of(make: Any, inputs: Any, files: Sequence[File] = ()) -> Model:
    """`make` is `MODULE:CALL`, a class or a function. See `RewriteResult.verify`."""
    packed = None if inputs is None else dumps(_arguments(inputs), files)
    if isinstance(make, str):
        return Model(make, _checked(make), packed)
    if not callable(make) or hasattr(make, "training") and not isinstance(make, type):
        raise InputError(
            "a trial builds the model anew: give its class, a function that builds it, "
            "or 'MODULE:CALL'"
        )
    name = getattr(getattr(make, "func", make), "__name__", "<lambda>")
    return Model("the model" if name == "<lambda>" else name, dumps(make, files), packed)


def _checked(text: str) -> str:
    module, _, call = text.partition(":")
    if not module.strip() or not call.strip():
        raise InputError(f"{text!r} is not MODULE:CALL, as in 'torchvision.models:resnet18()'")
    try:
        ast.parse(call.strip(), mode="eval")
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{call!r} is not a Python expression: {error.args[0]}") from None
    return text


def _arguments(inputs: Any) -> tuple[list[Any], dict[str, Any]]:
    if isinstance(inputs, Mapping):
        return [], {name: _shape_or_value(value)[1] for name, value in inputs.items()}
    if not isinstance(inputs, (list, tuple)) or _is_sizes(inputs):
        inputs = [Shape(tuple(inputs)) if _is_sizes(inputs) else inputs]
    pairs = [_shape_or_value(each) for each in inputs]
    names = [name for name, _ in pairs if name]
    if len(set(names)) < len(names):
        raise InputError(f"the input `{max(names, key=names.count)}` is given twice")
    return [value for name, value in pairs if not name], {n: value for n, value in pairs if n}


def _is_sizes(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and bool(value) and all(type(n) is int for n in value)


def _shape_or_value(value: Any) -> tuple[str | None, Any]:
    if isinstance(value, str):
        return parse_input(value)
    return None, Shape(tuple(value)) if isinstance(value, tuple) and _is_sizes(value) else value


def parse_input(text: str) -> tuple[str | None, Shape]:
    """`[NAME=]SIZES[:TYPE[:LIMIT]]`."""
    found = _INPUT.fullmatch(text.replace(" ", ""))
    if not found or not (found[2] or found[3]):
        raise InputError(
            f"{text!r} is no input; write 2,3,64,64 or, for ids below 1000, input_ids=2,16:int:1000"
        )
    name, sizes, dtype, limit = found.groups()
    dtype = _ALIASES.get(dtype, dtype)
    if dtype and dtype not in _TYPES:
        raise InputError(f"{text!r}: there is no type `{dtype}`; there are {', '.join(_TYPES)}")
    if limit and "int" not in dtype:
        raise InputError(f"{text!r}: only integers take a limit")
    return name, Shape(tuple(map(int, re.findall(r"\d+", sizes))), dtype, int(limit or 2))
