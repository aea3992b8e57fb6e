import mindspore
import numpy as np
import pytest
from mindspore import nn, ops

import graft

RULES = [
    {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.Sigmoid()"}},
    {"match": {"type": "ops.sin"}, "replace": {"call": "ops.tanh($0)"}},
]


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(2, 2)
        self.act = nn.ReLU()

    def construct(self, x):
        return ops.sin(self.act(self.fc(x)))


@pytest.mark.parametrize("mode", [mindspore.PYNATIVE_MODE, mindspore.GRAPH_MODE])
def test_apply_edits_a_live_network(graftd, mode):
    network, x = Net(), mindspore.Tensor(np.ones((1, 2), np.float32))
    expected = ops.tanh(ops.sigmoid(network.fc(x))).asnumpy()
    mindspore.set_context(mode=mode)
    try:
        edited = graft.rewrite(network, RULES, client=graft.Client(graftd.url)).apply()
        np.testing.assert_allclose(edited(x).asnumpy(), expected, rtol=1e-5)
    finally:
        mindspore.set_context(mode=mindspore.PYNATIVE_MODE)
    assert type(network.act).__name__ == "ReLU"
