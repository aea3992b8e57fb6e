from layers import *


class Wide(Block):
    def forward(self, x):
        return self.drop(x) * 2
