# What the runtime library for AArch64 is built against. Bazel installs it, for
# the platform linux-aarch64, when it is first needed.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libabseil=20260107.1
  - sysroot_linux-aarch64=2.28
  - libgcc-devel_linux-aarch64=13
  - libstdcxx-devel_linux-aarch64=13
