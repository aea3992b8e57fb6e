"""One activation is chosen by a name that only the running program knows."""

import os

from torch import Tensor, nn


class Net(nn.Module):
    def __init__(self, width: int = 8) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.gate = getattr(nn, os.environ.get("GATE", "ReLU"))()
        self.head = nn.Linear(width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(x + self.gate(self.body(x)))
