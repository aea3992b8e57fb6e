import operator

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.squash = "sigmoid"

    def forward(self, x):
        x = abs(x)
        x = pow(x, 2)
        x = x.__rpow__(2)
        x = x.__matmul__(x)
        x = torch.linalg.matmul(x, x)
        x = operator.methodcaller("sigmoid")(x)
        x = getattr(x, self.squash)()
        x = operator.abs(x)
        x = x.__abs__()
        x = max(x, key=abs)
        return list(map(torch.Tensor.sigmoid, x))
