from torch import nn


class Net(nn.Module):
    def __init__(self, act=nn.ReLU):
        super().__init__()
        relu = nn.ReLU()
        self.stem = nn.Sequential(nn.Linear(4, 4), relu, nn.Linear(4, 4), relu)
        self.fc = nn.Linear(4, 4)
        self.relu = nn.ReLU()
        self.neck = nn.Sequential(self.fc, self.relu)
        self.head = nn.Sequential(nn.Linear(4, 4), act(), nn.Linear(4, 4))
        self.head[2].weight = self.head[0].weight

    def forward(self, x):
        x = self.neck(self.stem(x))
        return self.head(self.relu(x) + self.fc(x))
