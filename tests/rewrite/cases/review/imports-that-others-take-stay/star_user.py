from by_star import *

print(F)
