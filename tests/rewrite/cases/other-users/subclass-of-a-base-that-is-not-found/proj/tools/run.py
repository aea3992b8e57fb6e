import sys

sys.path.insert(0, "..")
import layers


class Deep(layers.Block):
    def forward(self, x):
        return self.drop(x) * 3
