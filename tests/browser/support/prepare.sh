# shellcheck shell=bash
# Installs and builds what the browser tests and the JavaScript benchmarks need.
# Sourced by scripts that have set $root.

# shellcheck source=tools/javascript.sh
source "${root:?}/tools/javascript.sh"

# Chromium, and what Electron needs.
install_browsers() {
  type -P chromium >/dev/null && type -P xvfb-run >/dev/null && return
  install_debian_packages chromium xvfb xauth libgtk-3-0 libnss3 libgbm1 libasound2
}

prepare() {
  # The package must also work in a Node that is not the toolchain's.
  WELDNN_SYSTEM_NODE=$(type -P node || true)
  export WELDNN_SYSTEM_NODE
  install_browsers
  fetch_models
  (cd "$root" && tools/bazel build //tools:weldnn)
  install_package
}
