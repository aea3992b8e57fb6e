from base import Base


class Net(Base):
    def forward(self, x):
        return self.drop(self.fc(x))
