#!/usr/bin/env bash
# Runs the example that it is given, and checks what that prints.
set -euo pipefail

output=$("$1")
diff <(echo "edges: 0 4 4 0 0 0") <(echo "$output")
