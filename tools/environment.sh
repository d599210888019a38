# shellcheck shell=bash
# Installs conda environments into the user's cache. Sourced by other scripts.

weldnn_cache=${WELDNN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/weldnn}

# Prints the folder of the environment that the file $1 describes, installing it
# first if need be. The folder is named after the file's content, and counts as
# installed only once it is complete, so an interrupted install starts over.
ensure_environment() {
  local file=$1 prefix installer
  prefix=$weldnn_cache/env-$(grep -v '^ *#' "$file" | sha256sum | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    installer=$(type -P micromamba || type -P mamba || type -P conda) ||
      installer=${MAMBA_EXE:-${CONDA_EXE:-}}
    if [[ -z $installer ]]; then
      echo "WeldNN installs its tools with micromamba, mamba or conda, and found none on PATH." >&2
      echo "micromamba is one file and needs no root; get it as described at" >&2
      echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
      return 1
    fi
    mkdir -p "$weldnn_cache" || return
    (
      flock 9 || exit
      [[ -e $prefix/.complete ]] && exit
      echo "Installing $file into $prefix (once; a few GB)" >&2
      rm -rf "$prefix"
      "$installer" env create --yes --prefix "$prefix" --file "$file" >&2 </dev/null &&
        touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
  fi
  echo "$prefix"
}

# Puts the pinned toolchain on PATH. `micromamba run` would never return,
# because Bazel's server keeps its pipes open.
activate_toolchain() {
  CONDA_PREFIX=$(ensure_environment "$(dirname "${BASH_SOURCE[0]}")/../environment.yml") || return
  export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH JAVA_HOME=$CONDA_PREFIX/lib/jvm CC=clang
}
