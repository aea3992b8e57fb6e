from functools import partial

from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        conv = partial(nn.Conv2d, 3, 3, 3)
        self.conv = conv(padding=1)

    def forward(self, x):
        return self.conv(x)
