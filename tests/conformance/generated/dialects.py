"""Forms are written for PyTorch. This spells them for MindSpore."""

import re

_MINDSPORE = {
    r"import torch\n(import torch.nn.functional as F\n)?from torch import nn": (
        "from mindspore import nn, ops"
    ),
    r"from torch\.nn import": "from mindspore.nn import",
    r"nn\.init\.zeros_\((\S+)\)": r"\1.set_data(ops.zeros(\1.shape))",
    r"nn\.init\.eye_\((\S+)\)": r"\1.set_data(ops.eye(4))",
    r"nn\.init\.constant_\((\S+), (\S+)\)": r"\1.set_data(ops.full(\1.shape, \2))",
    r"for (\w+) in self\.modules\(\)": r"for _, \1 in self.cells_and_names()",
    r"\b(torch|F)\.": "ops.",
    r"nn\.Module": "nn.Cell",
    r"nn\.Sequential": "nn.SequentialCell",
    r"\bLinear\b": "Dense",
    r"\bforward\b": "construct",
    r"\beps\b": "epsilon",
    r"add_module": "insert_child_to_cell",
    r"children\(\)": "cells()",
    r"(?<![.\w])bias\b": "has_bias",
    r"in_features": "in_channels",
    r"out_features": "out_channels",
}


def spelled(framework, value):
    """PyTorch source, or rules, as the framework of that name spells them."""
    if isinstance(value, dict):
        return {spelled(framework, key): spelled(framework, item) for key, item in value.items()}
    if isinstance(value, list):
        return [spelled(framework, item) for item in value]
    if isinstance(value, str) and framework == "mindspore":
        for old, new in _MINDSPORE.items():
            value = re.sub(old, new, value)
    return value
