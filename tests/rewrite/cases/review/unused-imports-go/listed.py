from torch.nn.functional import (
    dropout,
    elu,
    relu,
)


def forward(x):
    return elu(dropout(relu(x)))
