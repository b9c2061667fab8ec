"""Prints the first lines of a file."""

import sys

try:
    with open(sys.argv[2]) as file:
        sys.stdout.writelines(file.readlines()[: int(sys.argv[1])])
except FileNotFoundError:
    sys.exit("no such file")
