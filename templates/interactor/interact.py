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
    # Students see this file. Standard error is only for staff.
    message = Path(sys.argv[3], "teammessage.txt")
    message.write_text("a guess must be a whole number on a line")
sys.exit(REJECTED)
