"""Live MindSpore networks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import mindspore
import numpy
from mindspore import mint, nn, ops

from graft.live.framework import Framework


class MindSpore(Framework):
    name = "mindspore"
    entry = "construct"
    base = nn.Cell
    tensor = mindspore.Tensor
    names = {
        "mindspore": mindspore,
        "ms": mindspore,
        "nn": nn,
        "ops": ops,
        "mint": mint,
        "P": ops.operations,
    }
    children_attribute = "_cells"
    hook_tables = (
        "_forward_pre_hook",
        "_forward_pre_hook_with_kwargs",
        "_forward_hook",
        "_forward_hook_with_kwargs",
        "_forward_hook_always_called",
    )

    def own_state(self, layer: Any) -> list[dict[str, Any]]:
        return [layer._params, layer._buffers]

    def state(self, network: Any) -> dict[str, Any]:
        return {
            f"{path}.{name}".lstrip("."): value
            for path, layer in self.walk(network)
            for table in self.own_state(layer)
            for name, value in table.items()
            if value is not None and name not in layer._non_persistent_buffers_set
        }

    def assign(self, target: Any, value: Any) -> None:
        value = self.copy(value).astype(target.dtype)
        if isinstance(target, mindspore.Parameter):
            target.set_data(value)
        else:
            target.assign_value(value)

    def normal(self, shape: Sequence[int], seed: int) -> Any:
        values = numpy.random.default_rng(seed).standard_normal(tuple(shape))
        return mindspore.Tensor(values, mindspore.float32)

    def seed(self, seed: int) -> None:
        mindspore.set_seed(seed)
        mindspore.manual_seed(seed)

    def set_training(self, network: Any, training: bool) -> None:
        network.set_train(training)

    def call(self, network: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        self.seed(2)
        for _, layer in self.walk(network):
            # It takes its seed when its primitive is built.
            if isinstance(layer, nn.Dropout) and layer.training:
                layer.dropout = ops.Dropout(layer.dropout.keep_prob, Seed0=1, Seed1=2)
        copies = [self.copy(each) if isinstance(each, self.tensor) else each for each in inputs]
        return network(*copies, **keywords)

    def copy(self, tensor: Any) -> Any:
        return mindspore.Tensor(tensor.asnumpy().copy())

    def equal(self, left: Any, right: Any) -> bool:
        return bool(numpy.array_equal(left.asnumpy(), right.asnumpy()))

    def put(self, holder: Any, name: str, layer: Any) -> None:
        super().put(holder, name, layer)
        if isinstance(holder, nn.SequentialCell):
            holder.cell_list = list(holder._cells.values())


FRAMEWORK = MindSpore()
