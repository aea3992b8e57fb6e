import torch.nn.functional as F


def swish(x):
    return x * x.sigmoid()


def forward(x):
    return F.relu(x)
