"""Rewrite requests of any size, for the service's benchmarks."""

from support.server import job_body

RULES = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]

BLOCK = '''

class Block{name}(nn.Module):
    """Two convolutions and a shortcut."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride=stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.relu = nn.ReLU(inplace=True)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.shortcut = nn.Conv2d(inputs, outputs, 1, stride) if stride > 1 else None

    def forward(self, x):
        out = self.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(out))
        if self.shortcut is not None:
            x = self.shortcut(x)
        return self.relu(out + x)
'''


def rewrite_body(size, number=0):
    """A request to turn ReLU into GELU in about `size` bytes of source, unique to `number`."""
    blocks = (BLOCK.format(name=f"{number}_{index}") for index in range(size // len(BLOCK)))
    return job_body("from torch import nn\n" + "".join(blocks), {"rules": RULES})
