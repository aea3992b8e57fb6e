"""From a seed to a plan, and from a plan to a network's source and a rule."""

import random
import re
import textwrap
from dataclasses import dataclass, field, replace

from conformance.generated.actions import ACTIONS
from conformance.generated.dialects import spelled
from conformance.generated.forms import FORMS, HOSTS, LAYERS, ORIGINS

NARROWINGS = {
    "": {},
    "subclasses": {"subclasses": True},
    "class": {"class": "Net"},
    "attr": {"attr": ["fc*", "act*", "norm*", "one*"]},
}
_IMPORTS = {
    "OrderedDict": "from collections import OrderedDict",
    "partial": "from functools import partial",
}


@dataclass(frozen=True)
class Step:
    form: str
    origin: str
    host: str
    seed: int

    def __str__(self):
        details = [each for each in (self.origin, self.host) if each not in ("direct", "net")]
        return f"{self.form}({', '.join(details)})" if details else self.form


@dataclass(frozen=True)
class Pair:
    framework: str
    steps: tuple
    action: str
    narrowing: str

    @classmethod
    def of_seed(cls, framework, seed):
        rng = random.Random(seed)
        action = rng.choice(list(ACTIONS))
        seeks = ACTIONS[action].seeks
        usable = [name for name, f in FORMS.items() if framework == "torch" or not f.torch_only]
        fitting = [name for name in usable if _has(FORMS[name], seeks)]
        steps = [_step(rng, names) for names in [fitting] + [usable] * rng.randrange(3)]
        rng.shuffle(steps)
        narrowing = rng.choices(list(NARROWINGS), (7, 1, 1, 1))[0] if seeks in LAYERS else ""
        return cls(framework, tuple(steps), action, "" if action == "set_input" else narrowing)

    def __str__(self):
        return f"{self.rule_name} on {' + '.join(map(str, self.steps))}"

    @property
    def rule_name(self):
        return f"{self.action}[{self.narrowing}]" if self.narrowing else self.action

    @property
    def shares_layers(self):
        return any(FORMS[step.form].group == "sharing" for step in self.steps)

    @property
    def rule(self):
        action = ACTIONS[self.action]
        match = {"type": "torch.maximum"} if self.action == "set_input" else action.match
        return spelled(
            self.framework, {"match": {**match, **NARROWINGS[self.narrowing]}, **action.rule}
        )

    @property
    def source(self):
        return self.written()

    def written(self, rewired=False):
        """`rewired` gives what `set_input` should make of it, which no live edit can."""
        return spelled(self.framework, _File(self).text(rewired))

    def simpler(self):
        """The pairs that differ from it by one simplification."""
        for index, step in enumerate(self.steps):
            before, after = self.steps[:index], self.steps[index + 1 :]
            plainer = (replace(step, origin="direct"), replace(step, host="net"))
            for middle in [(), *((each,) for each in plainer if each != step)]:
                if steps := before + middle + after:
                    yield replace(self, steps=steps)
        if self.narrowing:
            yield replace(self, narrowing="")


def _has(form, seeks):
    text = form.init + form.forward + form.top
    marks = {"function": "F.relu", "dense": "<dense>", "act": "<act>", "norm": "<norm>"}
    return all(
        marks[kind] in text or (kind in LAYERS and "<any>" in text) for kind in seeks.split()
    )


def _step(rng, names):
    form = rng.choices(names, [FORMS[name].weight for name in names])[0]
    origin = rng.choice(["direct"] * 5 + list(ORIGINS))
    return Step(form, origin, rng.choice(("net",) * 3 + HOSTS), rng.randrange(2**32))


@dataclass
class _Class:
    name: str
    base: str = "nn.Module"
    parameters: list = field(default_factory=list)
    init: list = field(default_factory=list)
    forward: list = field(default_factory=list)
    methods: list = field(default_factory=list)

    def text(self, result="x"):
        signature = ", ".join(["self", *self.parameters])
        methods = [
            _function(f"__init__({signature})", ["super().__init__()", *self.init]),
            *self.methods,
            _function("forward(self, x)", [*self.forward, f"return {result}"]),
        ]
        return f"class {self.name}({self.base}):\n" + _indented("\n\n".join(methods))


def _indented(text):
    return textwrap.indent(text, "    ")


def _function(signature, statements):
    return f"def {signature}:\n" + _indented("\n".join(statements))


class _File:
    def __init__(self, pair):
        self._pair, self._action = pair, ACTIONS[pair.action]
        self._top = dict.fromkeys(filter(None, [self._action.top]))
        self._net = _Class("Net")
        if pair.action == "set_input":
            self._net.init.append("self.stem = nn.Linear(4, 4)")
            self._net.forward += ["given = x * 1", "early = self.stem(x)", "x = early * 1"]
        for number, step in enumerate(pair.steps):
            self._add(str(number), step)

    def text(self, rewired):
        result = "x"
        if self._pair.action == "set_input":
            result = f"torch.maximum(x, {'early' if rewired else 'given'}) - given"
        late = [each for each in self._top if each.startswith("from ")]
        definitions = [each for each in self._top if each not in late]
        body = "\n\n\n".join([*definitions, self._net.text(result)])
        lines = [statement for name, statement in _IMPORTS.items() if name in body]
        lines += [""] * bool(lines) + ["import torch"]
        lines += ["import torch.nn.functional as F"] * ("F." in body) + ["from torch import nn"]
        lines += late + ["", "WIDE = True"] * ("WIDE" in body)
        return "\n".join(lines) + f"\n\n\n{body}\n"

    def _add(self, number, step):
        form = FORMS[step.form]
        host = self._net if step.host in ("net", "method") else _Class(f"Block{number}")

        def filled(text, origin=step.origin):
            def layer(found):
                return self._layer(found[1], origin, host, number, step.seed)

            return re.sub(r"<(\w+)>", layer, text).replace("#", number).strip()

        if form.top:
            self._top[filled(form.top, "direct" if step.origin == "parameter" else step.origin)] = 0
        host.init.append(filled(form.init))
        host.methods += filter(None, [filled(form.methods)])
        if step.host == "method":
            host.methods.append(
                _function(f"part{number}(self, x)", [filled(form.forward), "return x"])
            )
            host.forward.append(f"x = self.part{number}(x)")
        else:
            host.forward.append(filled(form.forward))
        if host is not self._net:
            self._hold(host, step.host, number)

    def _hold(self, block, how, number):
        self._top[block.text()] = None
        built = f"{block.name}()"
        if how == "two_blocks":
            built = f"nn.Sequential({built}, {built})"
        if how == "base_class":
            child = _Class(f"Child{number}", block.name, forward=["x = super().forward(x) - x"])
            self._top[child.text()] = None
            built = f"{child.name}()"
        self._net.init.append(f"self.block{number} = {built}")
        self._net.forward.append(f"x = self.block{number}(x)")

    def _layer(self, kind, origin, host, number, seed):
        if kind == "any":
            sought = self._action.seeks.split()[-1]
            kind = sought if sought in LAYERS else "act"
        cls, choices = LAYERS[kind]
        # A definition is shared by a step's layers of one kind, so they take the same arguments.
        arguments = random.Random(f"{kind} {seed}").choice(choices)
        words = {"CLS": cls, "KIND": kind, ", ARGS": f", {arguments}" * bool(arguments)}
        words |= {"ARGS": arguments, "#": number}

        def filled(text):
            for old, new in words.items():
                text = text.replace(old, new)
            return text

        expression, definition = map(filled, ORIGINS[origin])
        if definition:
            self._top[definition] = None
        if (
            origin == "parameter"
            and (default := filled("KIND_layer#=nn.CLS")) not in host.parameters
        ):
            host.parameters.append(default)
        return expression
