"""Runs programs on glibc 2.28 and the libstdc++ of GCC 7.

The scripts that use this install old_linux.yml, and name it in WELDNN_OLD_LINUX.
"""

import os
from pathlib import Path

_GCC = Path(os.environ["WELDNN_OLD_LINUX"], "lib")
_GLIBC = _GCC.parent / "x86_64-conda-linux-gnu/sysroot/lib64"

# The words before a program's path. Preloading overrides the folders that a
# program from conda names for itself.
ON_OLD_LINUX = [
    "env",
    "LD_BIND_NOW=1",
    f"LD_PRELOAD={_GCC}/libstdc++.so.6:{_GCC}/libgcc_s.so.1",
    str(_GLIBC / "ld-linux-x86-64.so.2"),
    "--inhibit-cache",
    "--library-path",
    str(_GLIBC),
]
# What /proc/self/maps then shows.
OLD_LIBRARIES = ["libc-2.28.so", "libstdc++.so.6.0.24"]
