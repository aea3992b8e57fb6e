def forward(x):
    from torch.nn.functional import dropout

    return dropout(x)
