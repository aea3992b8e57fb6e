import torch
import torch.nn.functional as F

__all__ = ["F", "forward"]


def forward(x):
    return F.relu(x)
