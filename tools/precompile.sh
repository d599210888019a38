# shellcheck shell=bash
# Precompiles tools/precompiled.h into the active toolchain. Sourced by tools/bazel.

# Makes clang's --config=weldnn_$1.cfg start a source with the header as it is
# under the flags $2...
precompile_as() {
  local stem=$CONDA_PREFIX/bin/weldnn_$1
  clang++ -c -xc++-header -std=c++20 -O2 -fPIC -DNDEBUG -D_FORTIFY_SOURCE=1 \
    -fpch-instantiate-templates "${@:2}" "$CONDA_PREFIX/include/weldnn_precompiled.h" -o "$stem.pch" || return
  # Unvalidated, it also serves other levels of optimization, and ASan.
  echo "-include-pch <CFGDIR>/weldnn_$1.pch -Xclang -fno-validate-pch" >"$stem.cfg"
}

ensure_precompiled_headers() {
  local header done=$CONDA_PREFIX/.precompiled
  header=$(dirname "${BASH_SOURCE[0]}")/precompiled.h
  (
    flock 9 || exit
    cmp -s "$header" "$done" && exit
    cp "$header" "$CONDA_PREFIX/include/weldnn_precompiled.h" &&
      precompile_as sources &&
      precompile_as tests -DWELDNN_FOR_TESTS &&
      precompile_as tsan -fsanitize=thread &&
      cp "$header" "$done"
  ) 9>"$done.lock"
}
