#!/usr/bin/env bash
# Prints a C++ header with the text that this folder gives to a model's files.
set -euo pipefail
cd "$(dirname "$0")"

# Makes one module of several, which saves a page a round trip for each, and
# drops the lines that are comments. They import only from each other, in one
# line each, and share no other name.
bundle() {
  sed -E -e '/^import /d' -e 's/^export //' -e '\,^ *(//|/\*\*( .*\*/)?$|\*( |/$)),d' "$@"
}

# Defines the constant $1 as what comes on stdin.
define() {
  printf 'inline constexpr std::string_view %s = R"text(' "$1"
  cat
  printf ')text";\n'
}

printf '#pragma once\n#include <string_view>\nnamespace weldnn::wasm {\n'
bundle {checksum,download,features,elements,heap,tensor,ports,sizing,stage,flow,thread,team,engine,loader}.mjs |
  define kLoaderScript
bundle {thread,worker}.mjs | define kWorkerScript
define kCommonTypes <types.d.mts.in
printf '}  // namespace weldnn::wasm\n'
