from torch import nn


class Gated(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x):
        return self.inner(x).sigmoid()


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Linear(4, 4)
        self.head = nn.Linear(4, 4)
        nn.init.zeros_(self.head.bias)
        self.steps = nn.Sequential(*self.children())

    def forward(self, x):
        return self.steps(x)
