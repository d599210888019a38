"""Building, compiling and saving graphs of WebNN operators."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from weldnn import _native, errors
from weldnn._arrays import Array, cast, check_range, to_array
from weldnn._operand import Operand, handle_of
from weldnn._operators import Operators
from weldnn._options import SessionOptions
from weldnn._session import InferenceSession

_NIBBLES = {"int4": (-8, 7), "uint4": (0, 15)}


def _type_name(data_type: DTypeLike) -> str:
    if isinstance(data_type, str) and data_type in _NIBBLES:
        return data_type
    name = str(np.dtype(data_type).name)
    return "uint8" if name == "bool" else name


def _pack_nibbles(numbers: Array, data_type: str) -> Array:
    low, high = _NIBBLES[data_type]
    if numbers.dtype.kind not in "iu" or ((numbers < low) | (numbers > high)).any():
        raise errors.InvalidArgument(f"{data_type} holds integers from {low} to {high}")
    halves = np.append(numbers, [0] * (numbers.size % 2)).astype(np.int8) & 15
    return np.asarray(halves[0::2] | halves[1::2] << 4)


class Graph:
    """From `GraphBuilder.build`, or from a file."""

    def __init__(self, graph: "_native.Graph") -> None:
        self._graph = graph

    @staticmethod
    def read(
        path: str | os.PathLike[str], dims: Mapping[str, int] | None = None
    ) -> "Graph":
        """Reads graph JSON, or an ONNX model with a size for each open dimension."""
        return Graph(_native.read_graph(os.fspath(path), (dims or {}).items()))

    def compile(self, options: SessionOptions | None = None) -> InferenceSession:
        return InferenceSession(self, options)

    def save(
        self,
        path: str | os.PathLike[str],
        targets: Sequence[str] = ("host",),
        options: SessionOptions | None = None,
        *,
        compact: bool = False,
    ) -> None:
        """Compiles it into a `.weld` file, which an InferenceSession loads.

        A compact file holds each weight once for all targets, and packs it at load.
        """
        names = [targets] if isinstance(targets, str) else targets
        _native.save(
            self._graph,
            os.fspath(path),
            names,
            options or SessionOptions(),
            bool(compact),
        )


# A checker that reads only the sources lacks the generated base.
class GraphBuilder(Operators):  # type: ignore[misc, unused-ignore]
    """WebNN's builder, in snake case. A call that fails leaves it as it was."""

    def dim(
        self,
        name: str,
        *,
        min: int = 1,
        max: int | None = None,
        hint: int | None = None,
    ) -> str:
        """Gives an open dimension bounds, or a size to tune for, before its use."""
        _native.declare_dim(self._builder, name, min, max, hint)
        return name

    def input(
        self, name: str, shape: Sequence[int | str], data_type: DTypeLike = "float32"
    ) -> Operand:
        """A name in `shape` is an open dimension, which each run settles."""
        (made,) = _native.add_input(self._builder, name, _type_name(data_type), shape)
        return Operand(*made)

    def constant(self, value: ArrayLike, data_type: DTypeLike | None = None) -> Operand:
        """A copy of it. With no `data_type`, Python's own floats become float32."""
        array = to_array(value)
        if data_type is None:
            is_typed = isinstance(value, np.ndarray | np.generic)
            data_type = (
                "float32" if array.dtype == float and not is_typed else array.dtype
            )
        name = _type_name(data_type)
        if name in _NIBBLES:
            data = _pack_nibbles(array, name)
        elif np.dtype(data_type) == bool:
            data = cast(array.astype(bool), name)
        elif array.dtype.kind in "biu":
            data = cast(array, name)
        else:
            check_range(array, name)
            # From the value itself: beside a float, an integer lost its low bits.
            data = np.ascontiguousarray(value, name)
        (made,) = _native.add_constant(self._builder, name, array.shape, data)
        return Operand(*made)

    def build(self, outputs: Mapping[str, Operand]) -> Graph:
        named = [(name, handle_of(operand)) for name, operand in outputs.items()]
        return Graph(_native.build(self._builder, named))
