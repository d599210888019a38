"""Compares an output with that of another engine."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from process import BenchmarkError

Array = NDArray[Any]

TOLERANCE = 1e-3


def check_output(
    actual: Array, path: Path, source: str, tolerance: float = TOLERANCE
) -> float:
    """The path holds the source's output."""
    return check_array(actual, np.load(path), source, tolerance)


def check_array(
    actual: Array, expected: Array, source: str, tolerance: float = TOLERANCE
) -> float:
    """Returns the largest error over the largest output, if it is tolerable.

    Integers must match exactly.
    """
    if actual.shape != expected.shape:
        raise BenchmarkError(
            f"the output's shape is {actual.shape}, but {source}'s is {expected.shape}"
        )
    limit = tolerance if expected.dtype.kind == "f" else 0
    difference = np.abs(np.subtract(actual, expected, dtype=np.float64)).max()
    error = float(difference / (np.abs(expected).max() or 1))
    if np.isnan(error) or error > limit:
        raise BenchmarkError(
            f"off by {error:.1e} of {source}'s largest output; the limit is {limit}"
        )
    return error
