from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)
        self.act = nn.ReLU()

    def forward(self, x):
        return self.act(self.fc(x))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = Block()
        self.body = nn.Sequential(Block(), Block(), nn.ReLU())
        self.set_submodule("first.act", nn.Sigmoid())
        self.set_submodule("body.1.act", nn.Softplus())
        self.set_submodule("body.2", nn.Sigmoid())

    def forward(self, x):
        return self.body(self.first(x))
