import base
from torch import nn

net = base.Base(nn.ReLU)
