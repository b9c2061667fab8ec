"""Prints an input. The last argument is the seed."""

import random
import sys

random.seed(int(sys.argv[-1]))
print(random.randint(-1000, 1000), random.randint(-1000, 1000))
