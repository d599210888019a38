# shellcheck shell=bash
# Installs the npm packages of package.json. Sourced by other scripts.

# Makes node_modules match the lock file, and puts its programs on PATH. Call
# activate_toolchain first, which provides Node.
activate_node_modules() {
  local root
  root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
  (
    cd "$root" && flock 9 || exit
    cmp -s package-lock.json node_modules/.installed && exit
    echo "Installing the packages of package.json into $root/node_modules" >&2
    npm ci >&2 && cp package-lock.json node_modules/.installed
  ) 9<"$root/package.json" || return
  export PATH="$root/node_modules/.bin:$PATH"
}
