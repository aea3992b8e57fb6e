"""The model and the graph that several commands are tried on."""

MODEL = """\
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(2, 2, bias=False)
        self.act = nn.ReLU()  # café

    def forward(self, x):
        return self.act(self.fc(x))
"""
SWAPPED = MODEL.replace("ReLU", "GELU")
SWAP = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]
EDGES = "src,dst,km\n6,1,1.5\n1,2,2\n6,2,9\n3,6,1\n"
