from torch import nn

import model

assert type(model.Net().act) is nn.Tanh
