"""Gets the paths of the input, the student's output and the expected output.

Exit with 0 to accept, and with 1 to reject, as sys.exit("why") does. Any other
status is an ERROR, so use 3 to say that the expected output itself is wrong.
"""

import sys
from pathlib import Path

total = int(Path(sys.argv[1]).read_text())
try:
    a, b = map(int, Path(sys.argv[2]).read_bytes().split())
except ValueError:
    sys.exit("the output must be two whole numbers")
if a < 1 or b < 1 or a + b != total:
    sys.exit(f"{a} and {b} must be positive, and add up to {total}")
