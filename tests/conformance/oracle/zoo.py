"""An installed model zoo, its rewrites, and the verdict on one model of it."""

import abc
import contextlib
import functools
import importlib.machinery
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from conformance.oracle import live_edits
from conformance.oracle.imports import Imports

EDITS = ("gelu", "no_dropout", "tanh")


def rules_for(peer, edit):
    return {
        "gelu": [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}],
        "no_dropout": [
            {"match": {"type": "nn.Dropout", "subclasses": peer.SUBCLASSES}, "erase": True}
        ],
        "tanh": [{"match": {"type": "nn.Conv2d"}, "insert_after": {"call": f"{peer.TANH}($0)"}}],
    }[edit]


def edited_live(peer, network, edit):
    """A context in which the network has the edit."""
    nn = peer.nn
    if edit == "gelu":
        return live_edits.swapped(
            peer, network, lambda layer: type(layer) is nn.ReLU, lambda _: nn.GELU()
        )
    if edit == "tanh":
        return live_edits.followed(peer, network, lambda layer: type(layer) is nn.Conv2d, peer.tanh)

    def is_dropout(layer):
        return isinstance(layer, nn.Dropout) if peer.SUBCLASSES else type(layer) is nn.Dropout

    return live_edits.swapped(peer, network, is_dropout, lambda _: nn.Identity())


@dataclass(frozen=True)
class Model:
    package: str
    build: Callable  # imports what it builds each time
    inputs: Callable


@dataclass(frozen=True)
class Rewritten:
    """The zoo after one edit."""

    reply: dict
    files: dict
    imports: Imports


class Zoo(abc.ABC):
    """The installed files that `patterns` name, such as `timm/layers/*.py`, sent as `files`."""

    def __init__(self, peer, server, scratch, patterns):
        self.peer = peer
        self.server = server
        self.scratch = scratch
        self.patterns = patterns
        self._rewrites = {}

    @abc.abstractmethod
    def imports_of(self, changed, folder):
        """The Imports that give the zoo with these texts, which it may write into `folder`."""

    @functools.cached_property
    def sources(self):
        sources = {}
        for pattern in self.patterns:
            package = importlib.machinery.PathFinder.find_spec(pattern.partition("/")[0])
            root = Path(package.origin).parents[1]
            paths = sorted(root.glob(pattern))
            assert paths, pattern
            sources |= {str(path.relative_to(root)): path.read_text() for path in paths}
        return sources

    def rewritten(self, edit):
        if edit not in self._rewrites:
            reply = self.server.rewrite(self.sources, rules=rules_for(self.peer, edit))
            imports = self.imports_of(reply["files"], self.scratch / edit)
            self._rewrites[edit] = Rewritten(reply, self.sources | reply["files"], imports)
        return self._rewrites[edit]

    def check_sent_back(self, edit):
        """The edit changes the zoo, and changes nothing in its own result."""
        rewritten = self.rewritten(edit)
        assert rewritten.reply["changed"]
        assert self.server.rewrite(rewritten.files, rules=rules_for(self.peer, edit))["diff"] == ""

    def check_compiled(self, build, inputs):
        """After each edit, the framework's compiler gives the outputs of eager mode."""
        peer = self.peer
        original = peer.prepared(build)
        for edit in EDITS:
            with self.rebuilt(edit, build, original) as network:
                eager = peer.run(network, inputs, training=False)
                assert peer.close(peer.run_compiled(network, inputs), eager), edit

    def warns(self, edit, code, file):
        diagnostics = self.rewritten(edit).reply["diagnostics"]
        return any(
            each["code"] == code and site["file"].endswith(file)
            for each in diagnostics
            for site in each.get("sites", [each])
        )

    def check(self, name, model, misses):
        """`misses` has, for each (name, edit) that is not exact, its warning's code and file."""
        verdicts = self.judge(model.build, model.inputs())
        print(name, verdicts)
        for edit, verdict in verdicts.items():
            if verdict in ("exact", "unaffected"):
                assert (name, edit) not in misses
            else:
                assert self.warns(edit, *misses[name, edit])
        assert "exact" in verdicts.values()
        return verdicts

    @contextlib.contextmanager
    def rebuilt(self, edit, build, original):
        """The rewritten model, holding the original's weights."""
        with self.rewritten(edit).imports:
            with self.peer.without_initialisation():
                network = build()
            assert self.peer.keys(network) == self.peer.keys(original)
            self.peer.load_by_path(network, original)
            yield network

    def judge(self, build, inputs):
        """For each edit: "exact", "wrong", "unaffected" if the live edit changes no output, or
        "breaks" if even the live edit makes the model raise.

        `build` must import what it builds each time that it is called.
        """
        peer = self.peer
        original = peer.prepared(build)
        unedited = peer.run(original, inputs)
        verdicts = {}
        for edit in EDITS:
            with edited_live(peer, original, edit) as count:
                try:
                    expected = peer.run(original, inputs) if count else unedited
                except AttributeError:
                    expected = None
            with self.rebuilt(edit, build, original) as network:
                actual = peer.run(network, inputs)
            if expected is None:
                verdicts[edit] = "breaks"
            elif not peer.same(actual, expected):
                verdicts[edit] = "wrong"
            else:
                verdicts[edit] = "unaffected" if peer.same(expected, unedited) else "exact"
        return verdicts
