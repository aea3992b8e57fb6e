# This file was generated from made.yaml. Do not edit.
import torch
import torch.nn.functional as F


def forward(x):
    return F.relu(x)
