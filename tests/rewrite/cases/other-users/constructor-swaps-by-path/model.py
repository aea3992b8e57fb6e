from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()
        for name, layer in list(self.named_modules()):
            if isinstance(layer, nn.ReLU):
                self.set_submodule(name, nn.Tanh())

    def forward(self, x):
        return self.act(x)
