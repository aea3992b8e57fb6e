from torch import nn


class Net(nn.Module):
    def __init__(self, wide=True):
        super().__init__()
        self.fc = nn.Linear(4, 4) if wide else nn.ELU()

    def forward(self, x):
        return self.fc(x)
