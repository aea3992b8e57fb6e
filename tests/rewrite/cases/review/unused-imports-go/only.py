from torch.nn.functional import dropout


def forward(x):
    return dropout(x)
