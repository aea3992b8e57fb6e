from torch import nn


def scale(layer, inputs, output):
    return output * 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, 4), nn.ReLU())
        for m in self.modules():
            if isinstance(m, nn.Linear):
                m.register_forward_hook(scale)

    def forward(self, x):
        return self.body(x)
