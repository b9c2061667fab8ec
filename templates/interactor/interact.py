"""Gets the input's path first, and talks to the program on the standard streams."""

import sys
from pathlib import Path

ACCEPTED, REJECTED = 42, 43

secret = int(Path(sys.argv[1]).read_text())
try:
    for _ in range(7):
        guess = int(input())
        if guess == secret:
            print("correct", flush=True)
            sys.exit(ACCEPTED)
        print("higher" if guess < secret else "lower", flush=True)
except (ValueError, EOFError, BrokenPipeError):
    print("a guess must be a whole number on a line", file=sys.stderr)
sys.exit(REJECTED)
