from torch import nn


def dense(*args, **kwargs):
    layer = nn.Linear(*args, **kwargs)
    nn.init.zeros_(layer.weight)
    return layer


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1 = dense(4, 4)
        self.fc2 = dense(4, 4, bias=True)
        self.head = dense(4, 4)

    def forward(self, x):
        return self.head(self.fc2(self.fc1(x)))
