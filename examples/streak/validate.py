"""Exits with 0 if standard input is a valid input."""

import sys


def integers(line: str, number: int, lowest: int, highest: int) -> list[int]:
    values = []
    for word in line.split(" "):
        if not word.removeprefix("-").isdecimal() or str(int(word)) != word:
            sys.exit(f"line {number}: {word!r} is not an integer")
        if not lowest <= int(word) <= highest:
            sys.exit(f"line {number}: {word} is not from {lowest} to {highest}")
        values.append(int(word))
    return values


lines = sys.stdin.buffer.read().decode().split("\n")
if len(lines) != 3 or lines[2]:
    sys.exit("there must be two lines, each ending in a newline")
count = integers(lines[0], 1, 1, 200_000)
if count != [len(integers(lines[1], 2, -(10**9), 10**9))]:
    sys.exit("line 1 must say how many numbers line 2 has")
