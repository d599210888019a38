# clang-tidy for tools/lint. From version 22 on it skips system headers, which
# makes it twice as quick, and that version cannot share the toolchain's folder.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clangxx=22.1
