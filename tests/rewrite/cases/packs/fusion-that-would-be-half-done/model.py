from collections import OrderedDict

from torch import nn


def unit(conv):
    return nn.Sequential(conv, nn.BatchNorm2d(3))


class Net(nn.Module):
    def __init__(self, given=None):
        super().__init__()
        self.conv = nn.Conv2d(3, 3, 1)
        self.units = nn.Sequential(unit(self.conv), unit(nn.Conv2d(3, 3, 1)))
        self.parted = nn.Sequential(nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3))
        self.parted.insert(1, nn.ReLU())
        self.named = nn.Sequential(OrderedDict(conv=nn.Conv2d(3, 3, 1), norm=nn.BatchNorm2d(3)))
        self.named.norm = nn.GroupNorm(1, 3)
        self.either = nn.Sequential(given or nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3))

    def forward(self, x):
        return self.either(self.named(self.parted(self.units(x) + self.conv(x))))
