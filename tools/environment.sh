# shellcheck shell=bash
# Installs conda environments into the user's cache. Sourced by other scripts.

weldnn_cache=$(realpath -ms "${WELDNN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/weldnn}")

# Prints the path of a program that installs conda environments.
find_installer() {
  local name
  for name in "${WELDNN_INSTALLER:-}" micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    type -P "$name" && return
  done
  echo "WeldNN installs its tools with micromamba, mamba or conda, and found none on PATH." >&2
  echo "micromamba is one file and needs no root; get it as described at" >&2
  echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  return 1
}

# Copies each package's licence texts into the environment $1, for the SDK's
# notices. Conda leaves them in its package cache, which may be cleaned.
keep_licenses() {
  local record source
  mkdir -p "$1/licenses"
  for record in "$1"/conda-meta/*.json; do
    source=$(sed -n 's|.*"extracted_package_dir": "\([^"]*\)".*|\1/info/licenses|p' "$record")
    if [[ -d $source ]]; then cp -r "$source" "$1/licenses/$(basename "$record" .json)" || return; fi
  done
}

# Installs the environment that the file $1 describes into the folder $2. It
# counts as installed only once it is complete, so an interrupted install starts
# over.
install_environment() {
  local file=$1 prefix=$2 installer
  if [[ $prefix == *[[:space:]]* ]]; then
    echo "Conda packages do not work from '$weldnn_cache', which has a space in it." >&2
    echo "Set WELDNN_CACHE to a folder without one." >&2
    return 1
  fi
  installer=$(find_installer) && mkdir -p "$weldnn_cache" || return
  (
    if ! flock --nonblock 9; then
      echo "Waiting for another process to install $prefix" >&2
      flock 9 || exit
    fi
    [[ -e $prefix/.complete ]] && exit
    echo "Installing $file into $prefix (once; a few GB)" >&2
    rm -rf "$prefix"
    # `env create` has no --yes in mamba 1 and older condas. Without
    # PYTHONNOUSERSITE, pip would take the user's own packages as installed.
    if ! CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true PYTHONNOUSERSITE=1 \
      "$installer" env create --prefix "$prefix" --file "$file" >&2 </dev/null; then
      echo "Could not install $file. Run the same command to try again." >&2
      exit 1
    fi
    keep_licenses "$prefix" && touch "$prefix/.complete"
  ) 9>"$prefix.lock"
}

# Prints the folder of the environment that the file $1 describes, installing it
# first if need be. The folder is named after the file's content.
ensure_environment() {
  local file prefix
  file=$(realpath -e "$1") || return
  prefix=$weldnn_cache/env-$(grep -v '^ *#' "$file" | sha256sum | cut -c1-12)
  [[ -e $prefix/.complete ]] || install_environment "$file" "$prefix" || return
  echo "$prefix"
}

# Puts the pinned toolchain on PATH. `micromamba run` would never return,
# because Bazel's server keeps its pipes open.
activate_toolchain() {
  CONDA_PREFIX=$(ensure_environment "$(dirname "${BASH_SOURCE[0]}")/../environment.yml") || return
  export CONDA_PREFIX PATH="$CONDA_PREFIX/bin:$PATH" JAVA_HOME="$CONDA_PREFIX/lib/jvm" CC=clang
}
