from torch import nn


def swap(module):
    for name, child in module.named_children():
        if isinstance(child, nn.BatchNorm2d):
            setattr(module, name, nn.GroupNorm(1, 4))
        else:
            swap(child)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.bn = nn.BatchNorm2d(4)

    def forward(self, x):
        return self.bn(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = Block()
        swap(self)

    def forward(self, x):
        return self.block(x)
