#!/usr/bin/env bash
# Unpacks the wheel that it is given, and runs this folder's tests on it.
set -euo pipefail

python3 -m zipfile -e "$1" "$TEST_TMPDIR/site"
export PYTHONPATH=$TEST_TMPDIR/site WELDNN_CACHE=$TEST_TMPDIR/cache PYTHONDONTWRITEBYTECODE=1
exec python3 -m unittest discover -s tests/python -p '*_test.py'
