import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x, name="relu", other="tanh"):
        x = torch.ops.aten.relu(x) + torch.ops.aten.relu_.default(x)
        x = getattr(x, "relu")() + getattr(x, name)()
        return torch.ops.aten.relu6(x) + getattr(x, other)()
