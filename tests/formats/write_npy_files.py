"""Has NumPy write the files that npy_test reads, to the paths that it is given."""

import sys
from pathlib import Path

import numpy as np

RAMP = np.arange(24).reshape(2, 3, 4)
ARRAYS = {
    "float32": RAMP.astype("<f4"),
    "float16": RAMP.astype("<f2"),
    "float64": RAMP.astype("<f8"),
    "uint8": RAMP.astype("u1"),
    "version2": RAMP.astype("<f4"),
    "version3": RAMP.astype("<f4"),
    "fortran": np.asfortranarray(RAMP.astype("<f4")),
    "big_fortran": np.asfortranarray(RAMP.astype(">i2")),
    "big": RAMP.astype(">f8"),
    "scalar": np.array(-7, "<i8"),
    "bool": np.array([True, False, True]),
    "int16": np.array([-300, 5], "<i2"),
    "huge": np.array([np.inf, 1e300]),
    "complex": np.zeros(2, "<c8"),
    "object": np.array([None]),
    "structured": np.zeros(2, [("a", "<f4")]),
    "no_elements": np.zeros((0, 3), "<f4"),
}
VERSIONS = {"version2": (2, 0), "version3": (3, 0)}

for path in map(Path, sys.argv[1:]):
    with path.open("wb") as file:
        np.lib.format.write_array(file, ARRAYS[path.stem], VERSIONS.get(path.stem))
