import torch

import model
import original

x = torch.randn(2, 4, 3, 3)
assert torch.equal(model.Net()(x), original.Net()(x))
assert torch.equal(model.Block()(x), -original.Block()(x))
