from torch import nn


class Net(nn.Module):
    def __init__(self, wide=True):
        super().__init__()
        self.fc = nn.utils.weight_norm(nn.Linear(4, 4) if wide else nn.Conv1d(4, 4, 1))

    def forward(self, x):
        return self.fc(x)
