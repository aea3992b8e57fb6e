import torch
from torch import nn

import model


def kinds(layers):
    return [type(layer) for layer in layers]


net = model.Net()
assert kinds(net.stem) == [nn.Sequential, nn.Identity] * 2
assert kinds(net.neck) == [nn.Sequential, nn.Identity] and net.neck[0][0] is net.fc
assert kinds([net.fc, net.relu]) == [nn.Linear, nn.ReLU]
assert net.head[0][0].weight is net.head[2].weight
assert kinds(model.Net(nn.GELU).head) == [nn.Linear, nn.GELU, nn.Linear]
net(torch.ones(4))
