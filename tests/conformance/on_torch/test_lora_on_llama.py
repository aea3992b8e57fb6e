"""One file of the installed transformers, through the client, against wrapping the live layers."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

from support import ROOT

pytestmark = pytest.mark.full

LLAMA = "transformers/models/llama/modeling_llama.py"
WRAPPED = ["q_proj", "v_proj", "lm_head"]
RULE = {
    "match": {"type": "nn.Linear", "attr": WRAPPED},
    "replace": {"layer": "LowRank($layer)"},
    "imports": ["from low_rank import LowRank"],
}
LOW_RANK = """from torch import nn


class LowRank(nn.Module):
    def __init__(self, base):
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, 2, bias=False)
        self.up = nn.Linear(2, base.out_features, bias=False)

    def forward(self, x):
        return self.base(x) + self.up(self.down(x))
"""
SMALL = {
    "vocab_size": 32,
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "tie_word_embeddings": True,
}


def load(name, path, monkeypatch):
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, name, module)
    spec.loader.exec_module(module)
    return module


def rewrite(graftd, folder):
    shutil.copytree(
        Path(transformers.__file__).parent,
        folder / "transformers",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    (folder / "low_rank.py").write_text(LOW_RANK)
    (folder / "rules.json").write_text(json.dumps([RULE]))
    subprocess.run(
        [sys.executable, "-m", "graft", "rewrite", "--rules", "rules.json", "--write", LLAMA],
        cwd=folder,
        env={**os.environ, "GRAFT_URL": graftd.url, "PYTHONPATH": str(ROOT / "client")},
        check=True,
    )


def test_lora_with_a_tied_head_equals_the_live_wrap(graftd, tmp_path, monkeypatch):
    rewrite(graftd, tmp_path)
    low_rank = load("low_rank", tmp_path / "low_rank.py", monkeypatch).LowRank
    live = transformers.LlamaForCausalLM(transformers.LlamaConfig(**SMALL))
    for holder in list(live.modules()):
        for name in set(WRAPPED) & set(holder._modules):
            setattr(holder, name, low_rank(getattr(holder, name)))

    edited = load("transformers.models.llama.edited", tmp_path / LLAMA, monkeypatch)
    network = edited.LlamaForCausalLM(transformers.LlamaConfig(**SMALL))
    assert network.lm_head.base.weight is network.model.embed_tokens.weight
    assert list(network.state_dict()) == list(live.state_dict())
    network.load_state_dict(live.state_dict())
    tokens = torch.arange(12).view(2, 6)
    assert torch.equal(network.eval()(tokens).logits, live.eval()(tokens).logits)
