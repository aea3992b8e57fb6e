from __future__ import annotations

import os
import sys

import torch.nn.functional as F

from shapes import Box, area

from . import sibling


def forward(x):
    return F.relu(x), os, sys, Box, area, sibling
