"""Element types, and random arrays of them."""

import numpy as np
from onnx import TensorProto, helper

F16, F32, BOOL = np.dtype("float16"), np.dtype("float32"), np.dtype("bool")
I8, I32, I64 = np.dtype("int8"), np.dtype("int32"), np.dtype("int64")
U8, U32, U64 = np.dtype("uint8"), np.dtype("uint32"), np.dtype("uint64")
I4 = helper.tensor_dtype_to_np_dtype(TensorProto.INT4)
U4 = helper.tensor_dtype_to_np_dtype(TensorProto.UINT4)

FLOATS = (F32, F16)
# How often each is drawn, where an operator takes it.
WEIGHTS = {F32: 10, F16: 6, I32: 2, I64: 2, I8: 1, U8: 1, U32: 0.5, U64: 0.5, BOOL: 1}
SPECIAL = (np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 1e-6, 300.0, -65504.0)


def code(dtype):
    return helper.np_dtype_to_tensor_dtype(dtype)


def floats(rng, shape, finite):
    kind = rng.random()
    if kind < 0.03:
        return np.zeros(shape)
    if kind < 0.2:  # Ties, for rounding and ranking.
        return rng.integers(-6, 7, shape) / 2
    values = rng.normal(size=shape)
    if kind < 0.3:  # Products of these leave float16.
        return values * 200
    if kind < 0.5 and not finite:
        return np.where(rng.random(shape) < 0.2, rng.choice(SPECIAL, shape), values)
    return values


def integers(rng, dtype, shape, finite):
    if dtype in (I4, U4):
        return rng.integers(0, 16, shape) - (8 if dtype == I4 else 0)
    limits = np.iinfo(dtype)
    if rng.random() < (0.6 if dtype.itemsize == 1 else 0 if finite else 0.15):
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return rng.integers(max(limits.min, -9), 10, shape)


def random_array(rng, dtype, shape, finite=False):
    """`finite` leaves out NaN, infinities and integers that would overflow."""
    if dtype == BOOL:
        values = rng.random(shape) < 0.5
    elif dtype in FLOATS:
        values = floats(rng, shape, finite)
    else:
        values = integers(rng, dtype, shape, finite)
    return np.asarray(values).astype(dtype)
