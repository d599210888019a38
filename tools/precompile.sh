# shellcheck shell=bash
# Precompiles tools/precompiled.h into the active toolchain. Sourced by tools/bazel.

# Makes clang's --config=weldnn_$2.cfg start a source with the header $1 as it is
# under the flags $3...
precompile_as() {
  local stem=$CONDA_PREFIX/bin/weldnn_$2
  # From a path, it would be an include that no rule declares.
  clang++ -c -xc++-header -std=c++20 -O2 -fPIC -DNDEBUG -D_FORTIFY_SOURCE=1 \
    -fpch-instantiate-templates "${@:3}" - -o "$stem.pch" <"$1" || return
  # Unvalidated, it also serves other levels of optimization, and ASan.
  echo "-include-pch <CFGDIR>/weldnn_$2.pch -Xclang -fno-validate-pch" >"$stem.cfg"
}

ensure_precompiled_headers() {
  local header stamp=$CONDA_PREFIX/.precompiled
  header=$(dirname "${BASH_SOURCE[0]}")/precompiled.h
  (
    flock 9 || exit
    cmp -s "$header" "$stamp" && exit
    precompile_as "$header" sources &&
      precompile_as "$header" tests -DWELDNN_FOR_TESTS &&
      precompile_as "$header" tsan -fsanitize=thread &&
      cp "$header" "$stamp"
  ) 9>"$stamp.lock"
}
