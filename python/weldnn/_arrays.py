"""Makes arrays that the extension can read of what callers give."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weldnn import errors

Array = NDArray[Any]


def to_array(value: Any) -> Array:
    """As `np.asarray`, but [2**63, 1] is uint64, where NumPy makes it float64."""
    array = np.asarray(value)
    is_list = isinstance(value, list | tuple)
    if is_list and array.dtype == float and (array >= 2.0**63).any():
        items = np.array(value, object)
        if all(isinstance(x, numbers.Integral) and int(x) >= 0 for x in items.flat):
            return items.astype(np.uint64)
    return array


def check_range(array: Array, data_type: str) -> None:
    """Refuses the numbers that NumPy's cast to an integer type would wrap around."""
    if array.size == 0 or array.dtype.kind not in "iuf" or "int" not in data_type:
        return
    bounds = np.iinfo(data_type)
    # Python compares a float with an integer exactly. A fraction is cut off.
    for number in array.min().item(), array.max().item():
        if not bounds.min - 1 < number < bounds.max + 1:
            raise errors.InvalidArgument(f"{number} is beyond the range of {data_type}")


def cast(array: Array, data_type: str) -> Array:
    """Dense and aligned, and with 1 for each true."""
    check_range(array, data_type)
    if array.dtype == bool:
        array = array.view(np.uint8) != 0
    return np.require(array, data_type, ["C_CONTIGUOUS", "ALIGNED"])


def to_input(value: Any, name: str, data_type: str) -> Array:
    """A dense, row-major array of that type. Only Python's own numbers are cast."""
    try:
        array = to_array(value)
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
