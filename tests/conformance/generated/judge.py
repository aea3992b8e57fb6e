"""The verdict on one generated pair, in each of the three ways to apply its rule."""

import ast
import contextlib
import functools
import itertools
import json
import sys
import types
import warnings
from dataclasses import dataclass

from graft.live.actions import fill
from graft.live.calls import Calls
from graft.live.edit import LiveEdit
from graft.live.framework import framework_named
from graft.live.weights import Layout, Pairing

WAYS = ("layer", "call", "opt")
_MOST_SUBSETS = 512
_OUTSIDE = "outside the network"


@dataclass(frozen=True)
class Verdict:
    """`outcome` is "edited", "left", "idle" if the live edit changes nothing, or a kind of failure.

    `reach` tells what the live edit touched, so that rules that mean the same can be compared.
    """

    outcome: str
    detail: str = ""
    reply: dict = None
    reach: tuple = ()

    @property
    def is_whole(self):
        """The network equals the live edit, and the site that is left is no part of it."""
        return self.detail.endswith(_OUTSIDE)

    @property
    def failed(self):
        return self.outcome not in ("edited", "left", "idle")


@dataclass
class _Expected:
    layout: Layout
    values: dict
    initialised: dict
    outputs: list
    layers: tuple
    calls: int


def options_of(pair, way):
    rule = pair.rule
    if way == "call":
        rule["match"]["function"] = framework_named(pair.framework).entry
    return {"rules": [rule], "style": "opt" if way == "opt" else "patch"}


class Judge:
    def __init__(self, server, framework):
        self._server, self._framework = server, framework_named(framework)
        self._inputs = [self._framework.normal((16, 4), 1) * 2]
        self._edited_live = functools.lru_cache(8)(self._edit_live)

    def verdicts(self, pair):
        """By way, and under "ways" a failure if they disagree."""
        found = {way: self.verdict(pair, way) for way in WAYS}
        first = found["layer"]
        alike = {
            way: "edited" if each.is_whole else each.outcome
            for way, each in found.items()
            if each.reach == first.reach and each.outcome in ("edited", "left")
        }
        if len(set(alike.values())) > 1:
            detail = ", ".join(f"{way} is {outcome}" for way, outcome in alike.items())
            found["ways"] = Verdict("disagree", detail)
        return found

    def verdict(self, pair, way):
        options = options_of(pair, way)
        answer = self._server.post("/rewrite", pair.source, **options)
        reply = answer.json()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if pair.action == "forbid":
                return self._of_ban(pair, options["rules"], answer.status, reply)
            plain = self._expected(pair.source, [])
            if pair.action == "set_input":
                expected = self._expected(pair.written(rewired=True), [])
            else:
                expected = self._expected(pair.source, options["rules"])
            outcome, detail = self._outcome(pair, options, answer.status, reply, plain, expected)
        return Verdict(outcome, detail, reply, (expected.layers, expected.calls))

    def _of_ban(self, pair, rules, status, reply):
        found = self._expected(pair.source, [{"match": rules[0]["match"], "erase": True}])
        reach = found.layers, found.calls
        if status == 422 and (found.layers or found.calls):
            return Verdict("edited" if "forbidden" in _codes(reply) else "left", "", reply, reach)
        if found.layers or found.calls:
            return Verdict("wrong", "the ban passes, and a layer matches", reply, reach)
        if "forbidden" in _codes(reply):
            return Verdict("wrong", "the ban fails, and no layer matches", reply, reach)
        return Verdict("idle", "", reply, reach)

    def _outcome(self, pair, options, status, reply, plain, expected):
        if status == 422 and _codes(reply) == ["opt-unsupported"]:
            return "left", "opt-unsupported"
        if status != 200:
            return "refused", f"{status}: {reply.get('detail')}"
        try:
            with _module(reply["code"]) as module:
                network = self._built(module, options["style"])
                warned = "wrapper-initialised" in _codes(reply)
                kind, detail = self._difference(network, expected, warned)
                if not reply["complete"] and not kind:
                    return "left", f"{' '.join(_codes(reply))}, {_OUTSIDE}"
                if not reply["complete"]:
                    kind, detail = self._partial_difference(pair, options, module, expected)
        except _Broken as error:
            return "breaks", str(error)
        if kind:
            return kind, detail
        if not reply["complete"]:
            return "left", " ".join(_codes(reply))
        if Layout.of(self._framework, network).shapes != plain.layout.shapes:
            if "checkpoint-keys-change" not in _codes(reply):
                return "silent", "the keys change, with no warning"
        elif self._same(plain.outputs, expected.outputs):
            return "idle", ""
        return self._sent_back(reply, options)

    def _sent_back(self, reply, options):
        again = self._server.post("/rewrite", reply["code"], **options).json()
        return (
            ("unsettled", again.get("diff", "")) if again.get("changed", True) else ("edited", "")
        )

    def _partial_difference(self, pair, options, module, whole):
        """What is edited must be exact: the live edit of some of the layers. Where some calls of
        one layer or function may be left, it need only build and run."""
        splits = pair.shares_layers and "function" in options["rules"][0]["match"]
        if whole.calls or splits or pair.action == "set_input":
            return "", ""
        subsets = itertools.chain.from_iterable(
            itertools.combinations(whole.layers, size) for size in _sizes(len(whole.layers))
        )
        for spared in itertools.islice(subsets, _MOST_SUBSETS):
            expected = self._expected(pair.source, options["rules"], spared)
            if not self._difference(self._built(module, options["style"]), expected)[0]:
                return "", ""
        return "wrong", "sites are left, and the rest equals the live edit of no set of layers"

    def _built(self, module, style):
        self._framework.seed(0)
        with _breaking("building"):
            return module.NetOpt(module.Net()) if style == "opt" else module.Net()

    def _difference(self, network, expected, restarts_wrapper=False):
        """Its kind and its description, or two empty texts. A wrapper's own weights may start
        otherwise if the reply says that an outer class initialises them."""
        framework = self._framework
        pairing = Pairing.of(expected.layout, Layout.of(framework, network))
        state = framework.state(network)
        lost = [
            key
            for key, source in pairing.sources.items()
            if source in expected.initialised
            and not (restarts_wrapper and ".up." in key)
            and not framework.equal(state[key], expected.initialised[source])
        ]
        pairing.load(framework, network, expected.values)
        pairing.fill(framework, network)
        with _breaking("running"):
            outputs = self._run(network)
        if pairing.faults:
            return "keys", "; ".join(pairing.faults)
        if lost:
            return "init", f"{lost[0]} does not start as it does after the live edit"
        return (
            ("", "") if self._same(outputs, expected.outputs) else ("wrong", "the outputs differ")
        )

    def _expected(self, source, rules, spared=()):
        return self._edited_live(source, json.dumps(rules), spared)

    def _edit_live(self, source, rule_text, spared):
        """An error here is the generator's: each live edit must work."""
        rules = json.loads(rule_text)
        framework, calls = self._framework, Calls(rules)
        with (
            _module(source, calls if rules else None) as module,
            LiveEdit(framework, rules, calls) as live,
        ):
            framework.seed(0)
            network = live.build(module.Net)
            live.apply(network, self._run, lambda match: match.links[0].path in spared)
            state = framework.state(network)
            initialised = {k: framework.copy(v) for k, v in state.items() if _is_set(v)}
            for key in initialised:
                fill(framework, key, state[key])
            outputs = self._run(network)
            values = {key: framework.copy(value) for key, value in state.items()}
            layers = tuple(match.links[0].path for match in live.matches)
            layout = Layout.of(framework, network, live)
            return _Expected(layout, values, initialised, outputs, layers, live.count - len(layers))

    def _run(self, network):
        return self._framework.run(network, self._inputs, training=False)

    def _same(self, left, right):
        return len(left) == len(right) and all(map(self._framework.equal, left, right))


def _is_set(tensor):
    """Whether an initialiser gave it constants, and not random numbers."""
    return len(set(tensor.flatten().tolist())) <= 2


def _sizes(count):
    """The likeliest first: all are left, or one, or all but one."""
    return sorted(range(1, count + 1), key=lambda size: min(size, count - size))


def _codes(reply):
    return sorted({each["code"] for each in reply.get("diagnostics", [])})


class _Broken(Exception):
    pass


@contextlib.contextmanager
def _breaking(doing):
    try:
        yield
    except Exception as error:
        raise _Broken(f"{doing}: {type(error).__name__}: {str(error).strip()[:200]}") from error


@contextlib.contextmanager
def _module(text, calls=None):
    module = sys.modules["generated"] = types.ModuleType("generated")
    try:
        if calls:
            vars(module).update(calls.globals)
            exec(calls.compile(ast.parse(text), "generated.py"), vars(module))
        else:
            with _breaking("importing"):
                exec(compile(text, "generated.py", "exec"), vars(module))
        yield module
    finally:
        sys.modules.pop("generated", None)
