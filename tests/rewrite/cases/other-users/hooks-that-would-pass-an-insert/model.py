from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.ReLU(), nn.Tanh())
        self.body[0].register_forward_pre_hook(lambda layer, xs: (xs[0] - 1,), prepend=True)
        nn.Module.register_forward_hook(self.body[1], lambda layer, xs, output: output + 1)

    def forward(self, x):
        return self.body(x)
