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
        self.act = nn.ReLU()
        self.steps = list(self.children())

    def forward(self, x):
        for child in self.children():
            x = child(x) * (2 if isinstance(child, nn.Linear) else 1)
        for step in self.steps:
            if isinstance(step, nn.Linear):
                x = step(x)
        return x

    def count(self):
        return sum(isinstance(layer, nn.Linear) for layer in self.modules())
