#!/usr/bin/env bash
# Zip this with run_autograder, grader.toml, cases/, any reference or checker, and a Linux build of grader.
set -euo pipefail
apt-get update
apt-get install -y g++ python3
install -m 755 /autograder/source/grader /usr/local/bin/grader
