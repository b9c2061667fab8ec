import os
import sys

if os.path.exists(sys.argv[2]):
    print(*open(sys.argv[2]).readlines()[: int(sys.argv[1])], sep="", end="")
