import torch


def forward(x):
    return torch.ops.aten.gelu(x)
