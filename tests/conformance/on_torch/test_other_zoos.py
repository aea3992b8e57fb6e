"""The zoo's three edits on segmentation, detection, video, flow, audio and language models.

These zoos build their layers in other ways than image classifiers do: from configuration objects,
from tables keyed by strings, and inside backbones that are passed around and cut up.
"""

import functools
import importlib
import importlib.util
import sys
from pathlib import Path

import pytest
import torch

from conformance.on_torch.other_models import MODELS, TRANSFORMERS_FILES
from conformance.oracle import torch_peer
from conformance.oracle.zoo import EDITS, Zoo, rules_for

QUICK = ("lraspp", "stemmed_vit", "wav2vec2", "squim", "t5")
# The edits that are not exact, each with the code and file of its warning.
MISSES = {
    ("squim", "no_dropout"): ("built-by-framework", "squim/objective.py"),
    ("raft", "tanh"): ("already-there", "optical_flow/raft.py"),
    **{
        (name, "no_dropout"): ("attribute-read", f"modeling_{name}.py")
        for name in ("bert", "albert", "distilbert", "gpt2")
    },
}


class Overlay:
    """While it is entered, the files that were sent are imported as they came back."""

    def __init__(self, reply, files, folder, names):
        self.reply = reply
        self.files = files
        self.paths = {name: folder / f"{name.replace('.', '/')}.py" for name in names}
        self.modules = {}

    def find_spec(self, name, *_):
        path = self.paths.get(name)
        return path and importlib.util.spec_from_file_location(name, path)

    def _exchange(self):
        held = {name: sys.modules.pop(name) for name in self.paths if name in sys.modules}
        sys.modules.update(self.modules)
        self.modules = held

    def __enter__(self):
        self._exchange()
        sys.meta_path.insert(0, self)

    def __exit__(self, *_):
        sys.meta_path.remove(self)
        self._exchange()


class Transformers(Zoo):
    """The package loads lazily and holds hundreds of models, so chosen files are sent."""

    def __init__(self, server, scratch):
        super().__init__(torch_peer, server, scratch, "transformers", [])
        self.rewritten = functools.cache(self._rewrite)

    @functools.cached_property
    def sources(self):
        root = Path(importlib.import_module(self.package).__file__).parent
        paths = sorted(path for pattern in TRANSFORMERS_FILES for path in root.glob(pattern))
        return {str(path.relative_to(root.parent)): path.read_text() for path in paths}

    def _rewrite(self, edit):
        reply = self.server.rewrite(self.sources, rules=rules_for(self.peer, edit))
        files = {**self.sources, **reply["files"]}
        reloaded = {path for path in files if "/modeling_" in path and "/models/" in path}
        reloaded |= set(reply["files"])
        for path in reloaded:
            (self.scratch / edit / path).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / edit / path).write_text(files[path])
        names = [path.removesuffix(".py").replace("/", ".") for path in reloaded]
        return Overlay(reply, files, self.scratch / edit, names)


@pytest.fixture(scope="module")
def zoo_of(graftd, tmp_path_factory):
    @functools.cache
    def zoo(package):
        scratch = tmp_path_factory.mktemp(package)
        if package == "transformers":
            return Transformers(graftd, scratch)
        folders = ["models", "ops"] if package == "torchvision" else ["models"]
        return Zoo(torch_peer, graftd, scratch, package, folders)

    return zoo


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.full) for name in MODELS]
)
def test_edits_are_exact_or_warned(zoo_of, name, record_property):
    model = MODELS[name]
    torch.manual_seed(3)
    record_property("verdicts", zoo_of(model.package).check(name, model, MISSES))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    "package", ["torchaudio", pytest.param("transformers", marks=pytest.mark.full)]
)
def test_sending_the_result_back_changes_nothing(zoo_of, package, edit):
    zoo = zoo_of(package)
    assert zoo.rewritten(edit).reply["changed"]
    assert zoo.sent_back(edit)["diff"] == ""
