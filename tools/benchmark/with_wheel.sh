# shellcheck shell=bash
# Sourced by the benchmarks that go through the Python package.

# Builds the wheel, and becomes the benchmark's module $1, with the arguments $2...
run_with_wheel() {
  local here peers
  here=$(dirname "${BASH_SOURCE[0]}")
  # shellcheck source=tools/environment.sh
  source "$here/../environment.sh"
  peers=$(ensure_environment "$here/environment.yml")
  (cd "$here/../.." && tools/bazel build //python:wheel)

  export WELDNN_CACHE=$weldnn_cache PYTHONNOUSERSITE=1 ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1
  PYTHONPATH=$here exec "$peers/bin/python" -m "$@"
}
