# The whole toolchain. tools/bazel installs it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bazel=7.7.1
  - buildifier=8.5
  - clangxx=21.1.8
  - clang-tools=21.1.8
  - lld=21.1.8
  - llvmdev=21.1.8
  - mlir=21.1.8
  - libabseil=20260107.1
  - libprotobuf=6.33.5
  - gtest=1.17
  - gmock=1.17
  - cli11=2.7
  - nlohmann_json=3.12
  - flatbuffers=25.12
  - xxhash=0.8
  - patchelf=0.19
  - nodejs=22
  - qemu-execve-aarch64=10.2
  - python=3.12
  - onnx=1.21
  - numpy=2
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
