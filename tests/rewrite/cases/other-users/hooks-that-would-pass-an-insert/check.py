import torch

import model

x = torch.ones(())
assert model.Net()(x) == ((x * 2 - 1).tanh() + 1) * 2
