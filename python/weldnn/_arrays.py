"""Makes arrays that the extension can read of what callers give."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from weldnn import errors

Array = NDArray[Any]


def cast(array: Array, data_type: str) -> Array:
    """As the extension reads it. NumPy would let an integer wrap around."""
    if array.size > 0 and array.dtype.kind in "iu" and "int" in data_type:
        bounds = np.iinfo(data_type)
        for number in int(array.min()), int(array.max()):
            if not bounds.min <= number <= bounds.max:
                raise errors.InvalidArgument(
                    f"{number} is beyond the range of {data_type}"
                )
    if array.dtype == bool:
        array = array.view(np.uint8) != 0
    return np.require(array, data_type, ["C_CONTIGUOUS", "ALIGNED"])


def to_input(value: Any, name: str, data_type: str) -> Array:
    """A dense, row-major array of that type. Only Python's own numbers are cast."""
    try:
        array = np.asarray(value)
        if isinstance(value, np.generic) or not isinstance(
            value, list | tuple | int | float
        ):
            fits = array.dtype.name == data_type
        else:
            kinds = "biuf" if data_type.startswith("float") else "biu"
            fits = array.size == 0 or array.dtype.kind in kinds
        if fits:
            return cast(array, data_type)
    except ValueError as error:
        raise errors.InvalidArgument(f'input "{name}": {error}') from None
    raise errors.InvalidArgument(
        f'input "{name}" is {array.dtype.name}, but the model takes {data_type}'
    )
