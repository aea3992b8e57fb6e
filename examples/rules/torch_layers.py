"""The layers that the example rules put into PyTorch models."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class FakeQuantised(nn.Module):
    """Rounds a layer's output to `bits`, and passes gradients straight through."""

    def __init__(self, layer: nn.Module, bits: int) -> None:
        super().__init__()
        self.layer = layer
        self.steps = 2 ** (bits - 1) - 1

    def forward(self, x: Tensor) -> Tensor:
        y = self.layer(x)
        scale = y.detach().abs().max().clamp_min(1e-8) / self.steps
        return y + (torch.round(y / scale) * scale - y).detach()


class ConvBn(nn.Module):
    """A convolution and its batch norm: one convolution, outside training."""

    def __init__(self, conv: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        self.conv = conv
        self.norm = norm

    def forward(self, x: Tensor) -> Tensor:
        conv, norm = self.conv, self.norm
        if self.training:
            return norm(conv(x))
        weight, bias = nn.utils.fuse_conv_bn_weights(
            conv.weight, conv.bias, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        )
        return F.conv2d(x, weight, bias, conv.stride, conv.padding, conv.dilation, conv.groups)
