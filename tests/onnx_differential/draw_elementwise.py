"""Draws arithmetic, logic, activations, casts and constants."""

import numpy as np
from draft import require
from elements import BOOL, F32, FLOATS, I32, I64, WEIGHTS, code, random_array
from onnx import numpy_helper


def unary(d):
    d.add(d.operand())


def activation(d):
    d.add(
        d.operand(),
        alpha=d.maybe(0.0, 0.1, 0.5, 1.0, 2.5, -0.75),
        beta=d.maybe(0.0, 0.3, -1.0),
        gamma=d.maybe(0.5, 3.0),
        bias=d.maybe(0.0, 1.5, -2.0),
        lambd=d.maybe(0.0, 1.0, 2.5),
        detect_negative=d.flag(),
        detect_positive=d.flag(),
    )


def gelu(d):
    # WeldNN gives the limit at minus infinity, where ONNX's formula has no value.
    x = d.first(d.shape(d.int(0, 3)))
    x = d.given(np.maximum(d.leaves[x.name], -65504), x.dtype)
    d.add(x, approximate=d.maybe("none", "tanh"))


def binary(d):
    x = d.operand()
    shape = d.narrower(x.shape)
    if d.chance(0.2):
        shape = (d.int(1, 3), *(d.int(2, 3) if size == 1 else 1 for size in x.shape))
    operands = [x, x if d.chance(0.15) else d.tensor(x.dtype, shape)]
    d.random.shuffle(operands)
    d.add(*operands)


def variadic(d):
    x = d.operand()
    others = range(d.int(0, 3))
    shapes = [d.narrower(x.shape) if d.opset >= 8 else x.shape for _ in others]
    d.add(x, *(d.tensor(x.dtype, shape) for shape in shapes))


def division(d):
    x = d.operand()
    shape = d.narrower(x.shape)
    if x.dtype in FLOATS:
        d.add(x, d.tensor(x.dtype, shape), fmod=1)
        return
    # ONNX defines no integer quotient by 0, nor the lowest number's by -1.
    divisors = [1, 2, 3, 7, 100] + ([-2, -3, -7] if x.dtype.kind == "i" else [])
    d.add(x, d.given(d.rng.choice(divisors, shape), x.dtype), fmod=d.flag())


def power(d):
    x = d.operand(among=FLOATS) if d.chance(0.8) else d.operand(0, 4, (I32, I64), True)
    dtype = d.dtype(1) if d.opset >= 12 and d.chance(0.4) else x.dtype
    shape = d.narrower(x.shape)
    if x.dtype not in FLOATS or dtype not in FLOATS:
        d.add(x, d.indices(shape, 0, 5, dtype))
    elif d.chance():
        d.add(x, d.given(d.pick(2, 3, 0.5, -1, 0, 1, -0.5), dtype))
    else:
        d.add(x, d.tensor(dtype, shape))


def prelu(d):
    x = d.operand()
    d.add(x, d.tensor(x.dtype, d.narrower(x.shape)))


def shift(d):
    x = d.operand()
    amount = d.indices(d.narrower(x.shape), 0, 8 * x.dtype.itemsize, x.dtype)
    d.add(x, amount, direction=d.pick("LEFT", "RIGHT"))


def where(d):
    x = d.operand(among=[BOOL]) if d.chance(0.3) else None
    if x:
        dtype = d.dtype(1)
        d.add(x, *(d.tensor(dtype, d.narrower(x.shape)) for _ in range(2)))
        return
    x = (
        d.results[d.nodes[-1].output[0]]
        if d.nodes
        else d.tensor(d.dtype(1), d.shape(2))
    )
    require(x.shape is not None)
    choices = [x, d.tensor(x.dtype, d.narrower(x.shape))]
    d.random.shuffle(choices)
    d.add(d.tensor(BOOL, d.narrower(x.shape)), *choices)


def clip(d):
    x = d.operand()
    bounds = [d.maybe(0.0, 1.0, 2.0), d.maybe(1.0, 6.0)]
    if bounds[0] and x.dtype.kind != "u" and d.chance():
        bounds[0] *= -1
    if not d.has("min"):
        bounds = [None if b is None else d.given(b, x.dtype) for b in bounds]
    d.add(x, min=bounds[0], max=bounds[1])


def cast(d):
    to = d.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
    x = d.operand()
    if x.dtype in FLOATS and to.kind in "iu":
        # ONNX defines no integer for a float beyond its range.
        require(not d.nodes)
        x = d.uniform(x.dtype, x.shape, -100 if to.kind == "i" else 0, 100)
    d.add(x, to=code(to), target_type=d.tensor(to, d.shape(1)))


def dropout(d):
    x = d.operand()
    ratio = d.maybe(0.25)
    d.add(x, ratio=ratio, outputs=(True, d.opset >= 12 and d.chance()))


def measure(d):
    d.add(d.operand(), start=d.maybe(-9, -1, 0, 1), end=d.maybe(-1, 2, 9))


def constant(d):
    require(not d.nodes)
    dtype = d.pick(*WEIGHTS)
    is_filled = d.op == "ConstantOfShape"
    shape = d.shape(d.int(0, 3))
    value = random_array(d.rng, dtype, (1,) if is_filled else shape)
    d.add(input=list(shape), value=numpy_helper.from_array(value))


def eye(d):
    dtype = d.maybe(*map(code, WEIGHTS))
    d.add(d.operand(2, 2), k=d.maybe(-2, 1, 3, 20), dtype=dtype)


def progression(d):
    require(not d.nodes)
    dtype = d.dtype()
    step = d.pick(1, 2, -1, -3) * (d.pick(1, 0.3, 0.25) if dtype == F32 else 1)
    start = d.int(-5, 5)
    end = start + np.sign(step) * d.int(1, 9)
    d.add(*(d.setting(number, dtype) for number in (start, end, step)))


def window_function(d):
    require(not d.nodes)
    dtype = d.maybe(*map(code, FLOATS))
    d.add(d.setting(d.int(2, 20), d.dtype()), periodic=d.flag(), output_datatype=dtype)


DRAWERS = {
    unary: """Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Cos Cosh Erf Exp
        Floor HardSwish Identity IsNaN Log Mish Neg Not Reciprocal Relu Round Sigmoid
        Sign*2 Sin Sinh Softplus Softsign Sqrt Tan Tanh""",
    activation: """Celu Elu HardSigmoid IsInf LeakyRelu Selu Shrink Swish
        ThresholdedRelu""",
    gelu: "Gelu*2",
    binary: """Add*3 And BitwiseAnd BitwiseOr BitwiseXor Equal Greater GreaterOrEqual
        Less LessOrEqual Mul*4 Or Sub*2 Xor""",
    variadic: "Max Mean Min Sum",
    division: "Div*2 Mod",
    power: "Pow*2",
    prelu: "PRelu",
    shift: "BitShift",
    where: "Where",
    clip: "Clip*2",
    cast: "Cast*3 CastLike",
    dropout: "Dropout",
    measure: "Shape Size",
    constant: "Constant ConstantOfShape",
    eye: "EyeLike",
    progression: "Range",
    window_function: "BlackmanWindow HammingWindow HannWindow",
}
