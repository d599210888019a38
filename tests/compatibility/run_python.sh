#!/usr/bin/env bash
# Runs one program under Bazel, with the wheel on its path.
#
# Usage: run_python.sh WHEEL FILE.py
set -euo pipefail

python3 -m zipfile -e "$1" "$TEST_TMPDIR/site"
PYTHONPATH=$TEST_TMPDIR/site WELDNN_CACHE=$TEST_TMPDIR/cache exec python3 -B "$2"
