"""The rules of generated pairs. What they bring in is in no form, so no site has it already."""

from dataclasses import dataclass

_LOW_RANK = """class LowRank(nn.Module):
    def __init__(self, base):
        super().__init__()
        self.base = base
        self.up = nn.Linear(4, 4, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x):
        return self.base(x) + self.up(x)"""

TYPES = {"act": "nn.ReLU", "dense": "nn.Linear", "norm": "nn.LayerNorm", "function": "F.relu"}


@dataclass(frozen=True)
class Action:
    """`seeks` is a kind of layer, "function", or several kinds for a chain."""

    seeks: str
    rule: dict
    top: str = ""

    @property
    def match(self):
        links = [{"type": TYPES[kind], "as": kind} for kind in self.seeks.split()]
        return {"chain": links} if len(links) > 1 else {"type": TYPES[self.seeks]}


def _rule(action, layer=None, call=None):
    return {action: {key: text for key, text in (("layer", layer), ("call", call)) if text}}


ACTIONS = {
    "replace": Action("act", _rule("replace", "nn.Tanh()")),
    "replace_with_arguments": Action("act", _rule("replace", "nn.LeakyReLU(0.5)")),
    "replace_with_call": Action("act", _rule("replace", call="torch.tanh($0)")),
    "replace_with_both": Action("act", _rule("replace", "nn.Tanh()", "$new($new($0))")),
    "replace_carrying_arguments": Action(
        "dense", _rule("replace", "nn.Linear($layer.in_features, $layer.out_features, bias=False)")
    ),
    "replace_norm": Action("norm", _rule("replace", "nn.GroupNorm(2, 4)")),
    "wrap": Action("dense", _rule("replace", "nn.Sequential($layer, nn.Tanh())")),
    "wrap_in_class": Action("dense", _rule("replace", "LowRank($layer)"), _LOW_RANK),
    "call_around": Action("dense", _rule("replace", call="torch.tanh($callee($0))")),
    "erase": Action("act", {"erase": True}),
    "erase_with_weights": Action("norm", {"erase": True}),
    "set_args": Action("norm", {"set_args": {"eps": 0.5}}),
    "set_args_dropping_weights": Action("dense", {"set_args": {"bias": False}}),
    "call_after": Action("dense", _rule("insert_after", call="torch.tanh($0)")),
    "call_before": Action("dense", _rule("insert_before", call="torch.sin($0)")),
    "layer_after": Action("dense", _rule("insert_after", "nn.Tanh()")),
    "layer_before": Action("act", _rule("insert_before", "nn.Softsign()")),
    "weights_after": Action("act", _rule("insert_after", "nn.GroupNorm(1, 4)")),
    "chain": Action("dense act", _rule("replace", "nn.Sequential($dense, nn.Tanh())")),
    "function_by_function": Action("function", _rule("replace", call="torch.tanh($0)")),
    "function_by_layer": Action("function", _rule("replace", "nn.Tanh()")),
    "call_after_function": Action("function", _rule("insert_after", call="torch.sin($0)")),
    "set_input": Action("act", {"set_input": {"index": 1, "node": "stem"}}),
    "forbid": Action("act", {"forbid": "no ReLU"}),
}
