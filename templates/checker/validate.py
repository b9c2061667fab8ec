"""Exits with 0 if standard input keeps the rules of the statement."""

import re
import sys

text = sys.stdin.buffer.read()
if not re.fullmatch(rb"[1-9]\d{0,3}\n", text) or not 2 <= int(text) <= 1000:
    sys.exit("there must be one line with a whole number from 2 to 1000")
