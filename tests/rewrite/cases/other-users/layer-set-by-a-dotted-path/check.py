import torch
from torch import nn

import model
import original
from conformance.oracle.by_hand import after, assert_same, swap

live = swap(after(original.Net(), nn.ReLU, torch.tanh), nn.Softplus, lambda _: nn.GELU())
assert_same(live, model.Net(), (2, 4))
