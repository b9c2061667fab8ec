"""Prints an input. The last argument is the seed."""

import random
import sys

random.seed(int(sys.argv[-1]))
print(random.randint(2, 1000))
