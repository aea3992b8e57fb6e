from torch import nn


class Base(nn.Module):
    def __init__(self, act):
        super().__init__()
        self.act = act(True)

    def forward(self, x):
        return self.act(x)
