import torch

import model

assert model.Net()(torch.ones(())) == ((1 * 2 + 1) * 3 * 2 + 1) * 3
