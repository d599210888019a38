"""Arrays and their types, under ONNX Runtime's names for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from weldnn import errors
from weldnn._arrays import Array

# By their numbers in ONNX's TensorProto.
_ONNX_TYPES = {
    1: "float32",
    2: "uint8",
    3: "int8",
    4: "uint16",
    5: "int16",
    6: "int32",
    7: "int64",
    9: "bool",
    10: "float16",
    11: "float64",
    12: "uint32",
    13: "uint64",
}


def to_dtype(element_type: DTypeLike | int) -> np.dtype[Any]:
    if not isinstance(element_type, int):
        return np.dtype(element_type)
    if element_type not in _ONNX_TYPES:
        raise errors.NotImplemented(f"NumPy has no ONNX type {element_type}")
    return np.dtype(_ONNX_TYPES[element_type])


def onnx_type_name(data_type: str | None) -> str:
    """Such as "tensor(float)"."""
    name = {"float32": "float", "float64": "double"}.get(data_type or "", data_type)
    return f"tensor({name or 'undefined'})"


def check_device(device_type: str) -> None:
    if device_type.lower() != "cpu":
        raise errors.NotImplemented(f"the device is {device_type!r}, but must be 'cpu'")


class OrtValue:
    """An array on the CPU. It shares the memory that it is made from."""

    def __init__(self, array: Array) -> None:
        self._array = array

    @classmethod
    def ortvalue_from_numpy(
        cls, numpy_obj: Array, /, device_type: str = "cpu", device_id: int = 0
    ) -> "OrtValue":
        check_device(device_type)
        return cls(np.asarray(numpy_obj, order="C"))

    @classmethod
    def ortvalue_from_shape_and_type(
        cls,
        shape: Sequence[int],
        element_type: DTypeLike | int,
        device_type: str = "cpu",
        device_id: int = 0,
    ) -> "OrtValue":
        check_device(device_type)
        return cls(np.zeros(shape, to_dtype(element_type)))

    @classmethod
    def from_dlpack(cls, data: Any, /) -> "OrtValue":
        return cls.ortvalue_from_numpy(np.from_dlpack(data))

    def numpy(self) -> Array:
        return self._array

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> Array:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)

    def __dlpack__(self, **options: Any) -> Any:
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.__dlpack_device__()

    def update_inplace(self, data: "Array | OrtValue") -> None:
        new = np.asarray(data)
        if (new.dtype, new.size) != (self._array.dtype, self._array.size):
            raise errors.InvalidArgument(
                f"the data is {new.dtype}{list(new.shape)}, but the value is "
                f"{self._array.dtype}{self.shape()}"
            )
        np.copyto(self._array, new.reshape(self._array.shape))

    def shape(self) -> list[int]:
        return list(self._array.shape)

    def data_type(self) -> str:
        return onnx_type_name(self._array.dtype.name)

    def element_type(self) -> int:
        return {name: n for n, name in _ONNX_TYPES.items()}[self._array.dtype.name]

    def data_ptr(self) -> int:
        # A cache has gaps, which the reader of an address would not expect.
        self._array = np.asarray(self._array, order="C")
        return self._array.ctypes.data

    def tensor_size_in_bytes(self) -> int:
        return self._array.nbytes

    def device_name(self) -> str:
        return "cpu"

    def has_value(self) -> bool:
        return True

    def is_tensor(self) -> bool:
        return True

    def is_sparse_tensor(self) -> bool:
        return False

    def is_tensor_sequence(self) -> bool:
        return False
