import torch

import model
import original

torch.manual_seed(0)
old, new, x = original.Net(), model.Net(), torch.randn(2, 4)
new.load_state_dict(old.state_dict())
assert torch.equal(new(x), old.body[0](x).tanh().sin().relu())
try:
    torch.jit.script(new)
except RuntimeError as error:
    assert "would skip __call__" in str(error)
else:
    raise AssertionError("TorchScript took it")
