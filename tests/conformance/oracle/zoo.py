"""An installed model zoo, its rewrites, and the verdict on one model of it."""

import contextlib
import functools
import importlib
import sys
from dataclasses import dataclass, field
from pathlib import Path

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
        return peer.swapped(network, lambda layer: type(layer) is nn.ReLU, lambda _: nn.GELU())
    if edit == "tanh":
        return peer.followed(network, lambda layer: type(layer) is nn.Conv2d, peer.tanh)

    def is_dropout(layer):
        return isinstance(layer, nn.Dropout) if peer.SUBCLASSES else type(layer) is nn.Dropout

    return peer.swapped(network, is_dropout, lambda _: nn.Identity())


@dataclass
class Rewritten:
    """The zoo after one edit. While it is entered, imports give its modules."""

    zoo: "Zoo"
    reply: dict
    files: dict
    folder: Path
    modules: dict = field(default_factory=dict)
    registered: dict = field(default_factory=dict)

    def _exchange(self):
        held = {name: sys.modules.pop(name) for name in list(sys.modules) if self.zoo.owns(name)}
        sys.modules.update(self.modules)
        self.modules = held
        for index, registry in enumerate(self.zoo.peer.REGISTRIES):
            held = {
                key: registry.pop(key) for key in list(registry) if self.zoo.package in str(key)
            }
            registry.update(self.registered.get(index, {}))
            self.registered[index] = held

    def _rebind(self, package):
        for name in self.zoo.folders:
            setattr(package, name, importlib.import_module(f"{self.zoo.package}.{name}"))

    def __enter__(self):
        package = importlib.import_module(self.zoo.package)
        package.__path__.insert(0, str(self.folder / self.zoo.package))
        self._exchange()
        for name in self.zoo.folders:
            delattr(package, name)
        self._rebind(package)
        assert Path(getattr(package, self.zoo.folders[0]).__file__).is_relative_to(self.folder)
        return self

    def __exit__(self, *_):
        package = importlib.import_module(self.zoo.package)
        del package.__path__[0]
        self._exchange()
        self._rebind(package)


class Zoo:
    """The subpackages `folders` of an installed package, which are sent as `files`."""

    def __init__(self, peer, server, scratch, package, folders):
        self.peer = peer
        self.server = server
        self.scratch = scratch
        self.package = package
        self.folders = folders
        self._rewrites = {}
        for name in folders:
            importlib.import_module(f"{package}.{name}")

    def owns(self, module):
        package, _, rest = module.partition(".")
        return package == self.package and rest.partition(".")[0] in self.folders

    @functools.cached_property
    def sources(self):
        root = Path(importlib.import_module(self.package).__file__).parent
        paths = sorted(path for name in self.folders for path in (root / name).rglob("*.py"))
        return {str(path.relative_to(root.parent)): path.read_text() for path in paths}

    def rewritten(self, edit):
        if edit not in self._rewrites:
            reply = self.server.rewrite(self.sources, rules=rules_for(self.peer, edit))
            files = {**self.sources, **reply["files"]}
            folder = self.scratch / edit
            for path, text in files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text)
            self._rewrites[edit] = Rewritten(self, reply, files, folder)
        return self._rewrites[edit]

    def sent_back(self, edit):
        rules = rules_for(self.peer, edit)
        return self.server.rewrite(self.rewritten(edit).files, rules=rules)

    def warns(self, edit, code, file):
        diagnostics = self.rewritten(edit).reply["diagnostics"]
        return any(each["code"] == code and each["file"].endswith(file) for each in diagnostics)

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
        with self.rewritten(edit):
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
