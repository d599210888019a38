#!/usr/bin/env bash
# Runs the example that it is given, and checks that the layer learns.
set -euo pipefail

output=$("$1")
diff - <(sed -n '1p;5,$p' <<<"$output") <<'END'
step   0: loss 2.0316
step 200: loss 0.0000
channel 0: scale 2.00, shift 1.00
channel 1: scale 0.50, shift 0.25
channel 2: scale 1.50, shift -0.25
END
