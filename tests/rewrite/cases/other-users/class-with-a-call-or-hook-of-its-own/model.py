from torch import nn


class Shifted(nn.Module):
    def forward(self, x):
        return x * 2

    def __call__(self, x):
        return super().__call__(x) + 1


class Hooked(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_forward_hook(lambda layer, inputs, output: output + 1)

    def forward(self, x):
        return x * 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(Shifted(), Hooked())

    def forward(self, x):
        return self.body(x)
