# shellcheck shell=bash
# Installs and builds what the browser tests and the JavaScript benchmarks need.
# Sourced by scripts that have set $root.

# shellcheck source=tools/javascript.sh
source "${root:?}/tools/javascript.sh"

# Chromium, and what Electron needs. Only root gets them installed unasked.
install_browsers() {
  type -P chromium >/dev/null && type -P xvfb-run >/dev/null && return
  local packages=(chromium xvfb xauth libgtk-3-0 libnss3 libgbm1 libasound2)
  if ((EUID != 0)) || ! type -P apt-get >/dev/null; then
    echo "Install these first, as Debian names them: ${packages[*]}" >&2
    return 1
  fi
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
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
