import torch
import torch.nn.functional as F  # noqa: F401


def forward(x):
    return F.relu(x)
