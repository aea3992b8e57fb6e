"""What each action does to one layer, or to one call."""

from __future__ import annotations

import dataclasses
import inspect
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from graft.live.construction import construction_of
from graft.live.framework import Framework
from graft.live.matching import Subject
from graft.live.rules import Rule
from graft.live.templates import Arguments, Capture, Template


@dataclasses.dataclass
class Edit:
    """A rule at one place. `names` are the variables there, and `captures` are from `as`."""

    framework: Framework
    rule: Rule
    subject: Subject
    captures: Mapping[str, Any]
    names: Mapping[str, Any]

    def _evaluate(self, template: Template, **holes: Any) -> Any:
        return template.evaluate(
            self.names, {"layer": self.subject.capture, **self.captures, **holes}
        )

    @property
    def _is_layer(self) -> bool:
        return isinstance(self.subject.value, self.framework.base)

    def _settings(self, arguments: Arguments) -> Arguments:
        values = {name: self._evaluate(each) for name, each in self.rule.settings.items()}
        return arguments.changed(values, self.rule.removed)

    def new_layer(self) -> Any:
        """The rule's `layer`, or the matched one with its new arguments, or else None."""
        old = self.subject.value
        given = construction_of(old).own_arguments if self._is_layer else self.subject.call
        if self.rule.layer:
            return self._evaluate(self.rule.layer, args=given)
        if self.rule.action == "set_args" and self._is_layer:
            cls = next(iter(construction_of(old).arguments), None)
            return self._settings(given if cls else _read_back(old)).pass_to(cls or type(old))
        return None

    @property
    def runs_old_layer(self) -> bool:
        """Whether the matched layer must stay where it is."""
        call = self.rule.call
        if self.rule.inserts or (call and "callee" in call.holes):
            return True
        names = ["layer", *(n for n, each in self.captures.items() if self._is_subject(each))]
        return bool(call and not all(call.reads_only(n, self.subject.arguments) for n in names))

    def _is_subject(self, capture: Any) -> bool:
        return isinstance(capture, Capture) and capture.value is self.subject.value

    def inherit(self, new: Any) -> list[Any]:
        """Gives a replacement the old layer's hooks, and its weights where they fit.

        Returns the tensors that the rule's `weights` gave.
        """
        framework, old = self.framework, self.subject.value
        if not any(layer is old for _, layer in framework.walk(new)):
            texts = [*self.rule.settings, self.rule.layer.text if self.rule.layer else ""]
            if not any("dtype" in each or "device" in each for each in texts):
                framework.match_precision(new, old)
            framework.inherit(new, old)
            _share_state(framework, new, old, self.rule.weights.keys())
        layers = {n: c.value for n, c in self.captures.items() if isinstance(c, Capture)}
        state = framework.state(new)
        for key, template in self.rule.weights.items():
            value = template.evaluate(self.names, {"layer": old, **self.captures, **layers})
            _assign_weight(framework, state, key, value)
        return [state[key] for key in self.rule.weights if key in state]

    def call(self, callee: Callable[..., Any], arguments: Arguments, new: Any) -> Any:
        """The edited call. `callee` makes the plain one, and `new` is from `new_layer`."""
        action = self.rule.action
        if action == "erase":
            return arguments.in_order()[0]
        if action == "set_args":
            return arguments.pass_to(new) if new else self._settings(arguments).pass_to(callee)
        if action == "insert_after":
            return self._pass_through(arguments.pass_to(callee), callee, arguments, new)
        if action == "insert_before":
            for index, value in self._chosen_inputs(arguments):
                inserted = self._pass_through(value, callee, arguments, new)
                arguments = arguments.with_input(index, inserted)
            return arguments.pass_to(callee)
        if self.rule.call:
            return self._evaluate_call(self.rule.call, arguments.in_order(), callee, arguments, new)
        if self._is_layer:
            return arguments.pass_to(new)
        return new(*arguments.in_order()[: _required_inputs(self.framework, new)])

    def _chosen_inputs(self, arguments: Arguments) -> list[tuple[int, Any]]:
        inputs = list(enumerate(arguments.in_order()))
        if self.rule.index == "all":
            return [each for each in inputs if isinstance(each[1], self.framework.tensor)]
        return [inputs[self.rule.index]]

    def _pass_through(self, value: Any, callee: Any, arguments: Arguments, new: Any) -> Any:
        if not self.rule.call:
            return new(value)
        inputs = [value, *arguments.in_order()[1:]]
        return self._evaluate_call(self.rule.call, inputs, callee, arguments, new)

    def _evaluate_call(
        self, template: Template, inputs: Sequence[Any], callee: Any, arguments: Arguments, new: Any
    ) -> Any:
        holes = {str(index): value for index, value in enumerate(inputs)}
        if self.subject.method and not self._is_layer and not self.subject.kinds:
            arguments = Arguments(arguments.positional[1:], arguments.keywords)
            callee = self.subject.value
        return self._evaluate(template, **holes, args=arguments, callee=callee, new=new)


def _read_back(layer: Any) -> Arguments:
    """The arguments of a layer whose construction was not seen, from its attributes."""
    signature = inspect.signature(type(layer))
    values = {name: getattr(layer, name) for name in signature.parameters if hasattr(layer, name)}
    for name, value in values.items():
        if isinstance(signature.parameters[name].default, bool) and not isinstance(value, bool):
            values[name] = value is not None
    return Arguments((), values, signature)


def _required_inputs(framework: Framework, layer: Any) -> int:
    parameters = inspect.signature(getattr(layer, framework.entry)).parameters.values()
    return max(
        1, sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters)
    )


def _share_state(framework: Framework, new: Any, old: Any, computed: Any) -> None:
    """The very tensors, so that what was tied stays tied."""
    before = dict(framework.walk(old))
    for path, layer in framework.walk(new):
        tables = framework.own_state(before[path]) if path in before else []
        for ours, theirs in zip(framework.own_state(layer), tables):
            for name, fresh in ours.items():
                kept = theirs.get(name)
                if fresh is None or kept is None or f"{path}.{name}".lstrip(".") in computed:
                    continue
                if fresh.shape == kept.shape and fresh.dtype == kept.dtype:
                    ours[name] = kept
                elif fresh.shape == kept.shape:
                    framework.assign(fresh, kept)


def _assign_weight(framework: Framework, state: Mapping[str, Any], key: str, value: Any) -> None:
    if key not in state and value is None:
        return
    if key not in state:
        raise ValueError(
            f"weights: the new layer has no `{key}`; it has {', '.join(state) or 'none'}"
        )
    shape = tuple(value.shape) if isinstance(value, framework.tensor) else None
    if shape != tuple(state[key].shape):
        found = f"a {type(value).__name__}" if shape is None else f"the shape {shape}"
        raise ValueError(
            f"weights: `{key}` needs the shape {tuple(state[key].shape)}, and gets {found}"
        )
    framework.assign(state[key], value)


def fill(framework: Framework, key: str, tensor: Any) -> None:
    """Gives a tensor values that depend only on its own name and shape.

    So a new layer has the same weights here and in the rewritten source, whatever holds it there.
    """
    if "float" in str(tensor.dtype).lower():
        values = framework.normal(tensor.shape, zlib.crc32(key.rpartition(".")[2].encode()))
        framework.assign(
            tensor, values * 0.25 if framework.is_trained(tensor) else values.abs() + 0.5
        )
