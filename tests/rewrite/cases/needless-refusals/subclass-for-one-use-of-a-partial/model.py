from functools import partial

from torch import nn

dense = partial(nn.Linear, 4, bias=False)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = dense(2)
        self.body = nn.Sequential(dense(4), self.fc)

    def forward(self, x):
        return self.body(x)
