from unittest import mock

import by_attribute
from by_name import F as G
from untaken import forward

mock.patch("by_patch.F.gelu")
print(by_attribute.F, G, forward)
