"""Inputs and outputs that are bound ahead of a run."""

import ctypes
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from weldnn import errors
from weldnn._arrays import Array
from weldnn._options import RunOptions
from weldnn._values import OrtValue, check_device, to_dtype

if TYPE_CHECKING:
    from weldnn._session import InferenceSession


def _array_at(
    address: int, element_type: DTypeLike | int, shape: Sequence[int]
) -> Array:
    dtype = to_dtype(element_type)
    size = math.prod(shape) * dtype.itemsize
    if size == 0:
        return np.empty(shape, dtype)
    if not address:
        raise errors.InvalidArgument("buffer_ptr is null")
    return np.ndarray(shape, dtype, (ctypes.c_byte * size).from_address(address))


class IOBinding:
    def __init__(self, session: "InferenceSession") -> None:
        self._session = session
        # Not their arrays, which `data_ptr` may replace.
        self._inputs: dict[str, OrtValue] = {}
        # The caller's memory, if it gave any.
        self._places: dict[str, OrtValue | None] = {}
        self._results: list[Array] | None = None

    def bind_cpu_input(self, name: str, arr_on_cpu: Array) -> None:
        self._inputs[name] = OrtValue(arr_on_cpu)

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        self._inputs[name] = ortvalue

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: DTypeLike | int,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        check_device(device_type)
        self._inputs[name] = OrtValue(_array_at(buffer_ptr, element_type, shape))

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        self._places[name] = ortvalue

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: DTypeLike | int | None = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        check_device(device_type)
        if buffer_ptr is None:
            self._places[name] = None
        elif element_type is None or shape is None:
            raise ValueError("buffer_ptr needs element_type and shape")
        else:
            self._places[name] = OrtValue(_array_at(buffer_ptr, element_type, shape))

    def synchronize_inputs(self) -> None:
        """There is nothing to wait for."""

    def synchronize_outputs(self) -> None:
        """There is nothing to wait for."""

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._places.clear()
        self._results = None

    def get_outputs(self) -> list[OrtValue]:
        if self._results is None:
            raise errors.Fail("there are no outputs before run_with_iobinding")
        return [OrtValue(array) for array in self._results]

    def copy_outputs_to_cpu(self) -> list[Array]:
        return [value.numpy().copy() for value in self.get_outputs()]

    def _run(self, run_options: RunOptions | None) -> None:
        if not self._places:
            raise errors.InvalidArgument("no output is bound")
        feed = {name: value.numpy() for name, value in self._inputs.items()}
        places = {
            name: None if value is None else value.numpy()
            for name, value in self._places.items()
        }
        results = self._session.run(list(places), feed, run_options)
        pairs = list(zip(places.items(), results, strict=True))
        for (name, place), result in pairs:
            if place is not None and (place.dtype, place.shape) != (
                result.dtype,
                result.shape,
            ):
                raise errors.InvalidArgument(
                    f'output "{name}" is {result.dtype}{list(result.shape)}, but is '
                    f"bound to {place.dtype}{list(place.shape)}"
                )
        self._results = []
        for (_, place), result in pairs:
            if place is not None:
                np.copyto(place, result)
            self._results.append(result if place is None else place)
