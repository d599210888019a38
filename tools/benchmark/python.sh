# shellcheck shell=bash
# Sourced by the benchmarks that run in the peers' Python.

benchmarks=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=tools/environment.sh
source "$benchmarks/../environment.sh"

# Becomes that Python, with the arguments $@.
exec_python() {
  local peers
  peers=$(ensure_environment "$benchmarks/environment.yml")
  export WELDNN_CACHE=$weldnn_cache PYTHONNOUSERSITE=1
  # Both report their use over the network unless told not to.
  export ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1
  exec "$peers/bin/python" "$@"
}

# Builds the wheel, and becomes the benchmark's module $1, with the arguments $2...
exec_with_wheel() {
  (cd "$benchmarks/../.." && tools/bazel build //python:wheel)
  PYTHONPATH=$benchmarks exec_python -m "$@"
}
