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
        self.embed = nn.Embedding(4, 4)
        self.head = nn.Linear(4, 4)
        self.last = list(self.children())[-1]
        self.head.weight = self.embed.weight

    def forward(self, x):
        return self.last(x)
