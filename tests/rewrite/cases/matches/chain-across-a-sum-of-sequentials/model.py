from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.across = nn.Sequential(nn.Linear(4, 4)) + nn.Sequential(nn.ReLU(), nn.Linear(4, 4))
        self.within = nn.Sequential(nn.Linear(4, 4), nn.ReLU()) + nn.Sequential(nn.Linear(4, 4))

    def forward(self, x):
        return self.within(self.across(x))
