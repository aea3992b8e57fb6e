"""A small MindSpore model to try the example rules on."""

from mindspore import Tensor, nn, ops


class Block(nn.Cell):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3)
        self.norm = nn.BatchNorm2d(width)

    def construct(self, x: Tensor) -> Tensor:
        y = self.conv(x)
        y = self.norm(y)
        return ops.relu(x + y)


class Net(nn.Cell):
    def __init__(self, width: int = 4, classes: int = 3) -> None:
        super().__init__()
        self.stem = nn.SequentialCell(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), nn.ReLU())
        self.blocks = nn.CellList([Block(width) for _ in range(2)])
        self.drop = nn.Dropout2d(0.5)
        self.head = nn.Dense(width, classes)

    def construct(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        for block in self.blocks:
            x = block(x)
        x = self.drop(x)
        x = ops.dropout(x.mean((2, 3)), 0.2, self.training)
        return self.head(x)
