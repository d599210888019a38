# The libraries of the oldest system that WeldNN's packages run on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libgcc-ng=7.5.0
  - libstdcxx-ng=7.5.0
  - sysroot_linux-64=2.28
