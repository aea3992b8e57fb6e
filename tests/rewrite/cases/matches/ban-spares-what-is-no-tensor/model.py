import torch
from torch import nn

OFFSET = torch.ones(4)


class Net(nn.Module):
    def __init__(self, scale, heads: int = 2):
        super().__init__()
        self.heads, self.scale = heads, scale
        self.width = heads * 4
        self.names = "a,b"

    def forward(self, x):
        size = self.width**2 + abs(x.shape[0] - 1)
        shape = x.shape[:-1] + (size,)
        seen, order = set(), [len(self.names.split(",")), 1]
        seen.add(shape)
        order.sort()
        may_be_tensor = self.scale**2
        return OFFSET.add(1) * may_be_tensor
