#!/usr/bin/env bash
# Runs one test file under Bazel, in a folder where the package is installed.
#
# Usage: run.sh TARBALL FILE.test.mjs
set -euo pipefail

# The link leads back to the checkout.
export WELDNN_SHARED=${WELDNN_SHARED:-$(dirname "$(readlink -f "$2")")/../../../shared}
mkdir -p "$TEST_TMPDIR/node_modules/weldnn"
tar -xzf "$1" -C "$TEST_TMPDIR/node_modules/weldnn" --strip-components=1
cp -rL "$(dirname "$2")"/. "$TEST_TMPDIR"
cd "$TEST_TMPDIR"
exec node --expose-gc --test-reporter=spec "$(basename "$2")"
