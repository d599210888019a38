"""Draws quantization, and products of quantized tensors."""

import numpy as np
from draft import MICROSOFT, require
from draw_image import convolution
from elements import F16, F32, FLOATS, I4, I8, I32, U4, U8, code


def scales(d, dtype, shape):
    if d.chance(0.3):  # Many quotients are then ties.
        return d.given(2.0 ** d.rng.integers(-3, 2, shape), dtype)
    return d.uniform(dtype, shape, 0.01, 0.3)


def granularity(d, x):
    """The shape of a scale for `x`, and the attributes that go with it."""
    if x.rank == 0 or not d.has("axis") or d.chance(0.4):
        return (), {}
    axis = d.axis(x.rank)
    if not d.has("block_size") or d.chance():
        return (x.shape[axis],), {"axis": axis}
    block = d.int(2, 4)
    shape = list(x.shape)
    shape[axis] = -(-shape[axis] // block)
    return shape, {"axis": axis, "block_size": block}


def quantize(d):
    # ONNX defines no step for NaN.
    x = d.operand(among=FLOATS, finite=True)
    shape, options = granularity(d, x)
    dtype = d.dtype(2, (U8, I8, U4, I4))
    zero = d.optional(dtype, shape)
    d.add(
        x,
        scales(d, d.pick(*FLOATS) if d.has("precision") else x.dtype, shape),
        zero,
        output_dtype=d.maybe(code(dtype)),
        precision=d.maybe(*map(code, FLOATS)),
        **options,
    )


def dequantize(d):
    x = d.operand(among=(U8, I8, I32, U4, I4))
    shape, options = granularity(d, x)
    scale = scales(d, d.dtype(1, FLOATS), shape)
    if x.dtype == I32 and d.chance():
        x = d.indices(x.shape, -(10**9), 10**9, I32)
        scale = d.uniform(F32, shape, 1e-9, 1e-7)
    zero = None if x.dtype == I32 else d.optional(x.dtype, shape)
    d.add(x, scale, zero, output_dtype=d.maybe(*map(code, FLOATS)), **options)


def dynamic_quantize(d):
    x = d.operand(1, finite=True)
    if d.chance(0.3):
        values = d.leaves[x.name]
        x = d.given(d.pick(0 * values, abs(values), -abs(values)), F32)
    d.add(x, outputs=(True, True, True))


def integer_product(d):
    is_conv = "Conv" in d.op
    x = d.operand(3, 4, (U8, I8)) if is_conv else d.operand(2, 3, (U8, I8))
    if is_conv:
        shape, columns, options = convolution(d, x)
    else:
        columns, options = d.int(1, 9), {}
        shape = (x.shape[-1], columns)
    w = d.tensor(d.pick(x.dtype, I8), shape)
    each = d.pick((), (columns,))
    if "Integer" in d.op:
        d.add(x, w, d.optional(x.dtype, ()), d.optional(w.dtype, each), **options)
        return
    dtype = d.dtype(1, FLOATS)
    tiny = 2**-8 if dtype == F16 and d.chance() else 1
    operands = [x, d.uniform(dtype, (), 0.01 * tiny, 0.1 * tiny), d.tensor(x.dtype, ())]
    operands += [w, d.uniform(dtype, each, 0.01, 0.1), d.tensor(w.dtype, each)]
    operands += [d.uniform(dtype, (), 0.1 * tiny, tiny), d.tensor(x.dtype, ())]
    bias = d.maybe(d.indices((columns,), -999, 999, I32)) if is_conv else None
    d.add(*operands, bias, **options)


def block_product(d):
    require(not d.nodes)
    dtype = d.pick(*FLOATS)
    bits, block = d.pick(4, 4, 8), d.pick(16, 32)
    k, n = d.pick(16, 32, 40, 96), d.int(1, 9)
    blocks = -(-k // block)
    x = d.tensor(dtype, (*d.ints(d.int(1, 2), 1, 3), k), finite=True)

    def packed(*shape):
        return d.given(d.rng.integers(0, 256, shape), U8, fed_share=0)

    scale = d.pick(0.1, 0.1, 2e-7)
    inputs = [x, packed(n, blocks, block * bits // 8)]
    inputs += [d.uniform(dtype, (n, blocks), -scale, scale)]
    inputs += [d.maybe(packed(n, int(np.ceil(blocks * bits / 8)))), None]
    inputs += [d.optional(dtype, (n,))]
    attributes = {"K": k, "N": n, "bits": bits, "block_size": block}
    d.append(inputs, [True], attributes, MICROSOFT, (dtype, (*x.shape[:-1], n)))


DRAWERS = {
    quantize: "QuantizeLinear*5",
    dequantize: "DequantizeLinear*5",
    dynamic_quantize: "DynamicQuantizeLinear*2",
    integer_product: "ConvInteger*2 MatMulInteger QLinearConv*2 QLinearMatMul*2",
    block_product: "MatMulNBits*2",
}
