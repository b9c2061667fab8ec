"""Prints an input. Arguments: LENGTH LOWEST HIGHEST SEED."""

import random
import sys

length, lowest, highest, seed = map(int, sys.argv[1:])
random.seed(seed)
print(length)
print(*(random.randint(lowest, highest) for _ in range(length)))
