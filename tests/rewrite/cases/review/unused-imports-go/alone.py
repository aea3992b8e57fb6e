"""Docs."""

import os

import torch.nn.functional as F


def forward(x):
    return F.relu(x)
