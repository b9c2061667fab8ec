"""Exits with 0 if standard input keeps the rules of the statement."""

import re
import sys

text = sys.stdin.buffer.read()
if not re.fullmatch(rb"-?\d+ -?\d+\n", text):
    sys.exit("there must be one line with two whole numbers")
if any(abs(int(word)) > 1000 for word in text.split()):
    sys.exit("a number is not from -1000 to 1000")
