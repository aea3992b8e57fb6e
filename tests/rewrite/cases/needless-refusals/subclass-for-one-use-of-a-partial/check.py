import torch

import model

net, x = model.Net(), torch.ones(4)
assert torch.allclose(net(x), (net.fc.weight @ net.body[0].weight @ x).tanh())
