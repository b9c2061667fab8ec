import os
import sys

if os.path.exists(sys.argv[2]):
    with open(sys.argv[2]) as file:
        print(*file.readlines()[: int(sys.argv[1])], sep="", end="")
