from torch import nn

import model
import original
from conformance.oracle.by_hand import assert_same, swap

assert_same(swap(original.Net(), nn.Linear, original.Gated), model.Net(), (2, 4))
