import torch
from torch import nn

OFFSET = torch.ones(4)


class Net(nn.Module):
    def __init__(self, scale, heads: int = 2):
        super().__init__()
        self.heads, self.scale = heads, scale
        self.width = heads * 4
        self.names = "a,b"

    def forward(self, x, gain=1.0, mode: str = "a,b"):
        size = self.width**2 + abs(x.shape[0] - 1)
        shape = x.shape[:-1] + (size,)
        seen, order = set(), [len(self.names.split(",")), 1]
        seen.add(shape)
        order.sort()
        for step in range(x.ndim + x.dim()):
            size = step**2 + len(mode.split(","))
        so_may_this = gain**2
        may_be_tensor = self.scale**2
        return OFFSET.add(1) * may_be_tensor * so_may_this
