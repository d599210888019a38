"""Compares an output with PyTorch's."""

import numpy as np
from numpy.typing import NDArray

from models import Model
from process import BenchmarkError

Array = NDArray[np.float32]

TOLERANCE = 1e-3


def check_output(model: Model, actual: Array) -> float:
    """Returns the largest error over the largest output, if it is tolerable."""
    expected = np.load(model.output)
    if actual.shape != expected.shape:
        raise BenchmarkError(
            f"the output's shape is {actual.shape}, but PyTorch's is {expected.shape}"
        )
    error = float(np.abs(actual - expected).max() / np.abs(expected).max())
    if np.isnan(error) or error > TOLERANCE:
        raise BenchmarkError(
            f"off by {error:.1e} of PyTorch's largest output; the limit is {TOLERANCE}"
        )
    return error
