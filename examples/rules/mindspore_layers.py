"""The layers that the example rules put into MindSpore models."""

from mindspore import Tensor, nn, ops


class FakeQuantised(nn.Cell):
    """Rounds a layer's output to `bits`, and passes gradients straight through."""

    def __init__(self, layer: nn.Cell, bits: int) -> None:
        super().__init__()
        self.layer = layer
        self.steps = 2 ** (bits - 1) - 1

    def construct(self, x: Tensor) -> Tensor:
        y = self.layer(x)
        scale = (y.abs().max() + 1e-8) / self.steps
        return y + ops.stop_gradient(ops.round(y / scale) * scale - y)


class ConvBn(nn.Cell):
    """A convolution and its batch norm: one convolution, outside training."""

    def __init__(self, conv: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        self.conv = conv
        self.norm = norm

    def construct(self, x: Tensor) -> Tensor:
        conv, norm = self.conv, self.norm
        if self.training:
            return norm(conv(x))
        scale = norm.gamma / ops.sqrt(norm.moving_variance + norm.eps)
        mean = norm.moving_mean - conv.bias if conv.has_bias else norm.moving_mean
        y = conv.conv2d(x, conv.weight * scale.reshape(-1, 1, 1, 1))
        return y + (norm.beta - mean * scale).reshape(1, -1, 1, 1)
