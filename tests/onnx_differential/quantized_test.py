"""ONNX Runtime's quantized operators, against ONNX Runtime."""

import itertools
import unittest

import numpy as np
from numpy.testing import assert_allclose
from onnx import TensorProto, helper
from operators_test import (
    RANDOM,
    build,
    fixed,
    normal,
    onnx_runtime,
    ours,
    pairs,
    whole,
)


def numbers(dtype, *shape):
    """Signed ones have 7 bits, or ONNX Runtime's sums may saturate."""
    low, high = (0, 256) if dtype == np.uint8 else (-64, 64)
    return whole(low, high, *shape, dtype=dtype)


def units(dtype, scale, *shape):
    """A scale and a zero point."""
    middle = 128 if dtype == np.uint8 else 0
    scales = scale * (1 + np.abs(normal(*shape)) / 4)
    return fixed(scales, np.float32), fixed(middle + whole(-9, 9, *shape), dtype)


def tensor(dtype, *shape):
    return numbers(dtype, *shape), *units(dtype, 0.02)


class Quantized(unittest.TestCase):
    def check(self, op, *inputs, outputs=(0,), tolerance=2e-5, **attributes):
        """An integer may be the next one, but seldom."""
        shapes = [getattr(x, "shape", None) for x in inputs]
        with self.subTest(op, shapes=shapes, **attributes):
            model, feed = build(f"com.microsoft.{op}", inputs, outputs, 20, attributes)
            for a, e in pairs(model, feed, onnx_runtime):
                self.assertEqual((a.shape, a.dtype), (e.shape, e.dtype))
                if a.dtype.kind == "f":
                    assert_allclose(a, e, 0, tolerance * np.abs(e).max())
                else:
                    assert_allclose(a.astype(int), e.astype(int), 0, 1)
                    self.assertLess(np.mean(a != e), 0.02)

    def test_elementwise(self):
        for t in np.uint8, np.int8:
            a, b = tensor(t, 3, 5, 40), tensor(t, 5, 1)
            self.check("QLinearAdd", *a, *b, *units(t, 0.04))
            self.check("QLinearMul", *a, *b, *units(t, 0.05))
            self.check("QLinearSigmoid", *a, *units(t, 0.01))
            self.check("QLinearLeakyRelu", *a, *units(t, 0.02), alpha=0.2)
            self.check("QLinearWhere", normal(40) > 0, *a, *b, *units(t, 0.03))
            self.check(
                "QLinearConcat", *units(t, 0.02), *a, *tensor(t, 3, 2, 40), axis=1
            )

    def test_softmax(self):
        result = fixed(1 / 256, np.float32), fixed(0, np.uint8)
        for axis, opset in itertools.product(({"axis": 1}, {}), (11, 20)):
            x = tensor(np.uint8, 9, 5, 7)
            self.check("QLinearSoftmax", *x, *result, opset=opset, **axis)

    def test_pools(self):
        for t, last in itertools.product((np.uint8, np.int8), (0, 1)):
            x = *tensor(t, 4, 19, 9, 21), *units(t, 0.01)
            self.check("QLinearGlobalAveragePool", *x, channels_last=last)
            self.check(
                "QLinearAveragePool",
                *x,
                channels_last=last,
                kernel_shape=[3, 2],
                pads=[1, 0, 1, 1],
            )

    def test_a_pool_counts_what_ceil_mode_adds(self):
        for rank, pad, counts in itertools.product((1, 2, 3), (0, 1), (0, 1)):
            self.check(
                "QLinearAveragePool", *tensor(np.uint8, 4, 9, *[6] * rank), *units(np.uint8, 0.01),
                kernel_shape=[3] * rank, strides=[2] * rank, pads=[pad] * 2 * rank,
                ceil_mode=1, count_include_pad=counts,
            )  # fmt: skip

    def test_gemm(self):
        for t, turned, each in itertools.product(
            (np.uint8, np.int8), (0, 1), ((), (30,))
        ):
            b = fixed(numbers(t, *(30, 70)[:: 1 if turned else -1]))
            inputs = (
                *tensor(np.uint8, 9, 70),
                b,
                *units(t, 0.01, *each),
                fixed(whole(-999, 999, 30), np.int32),
            )
            self.check("QGemm", *inputs, transB=turned, alpha=0.5)
            self.check(
                "QGemm", inputs[0].T.copy(), *inputs[1:], transA=1, transB=turned
            )
            self.check("QGemm", *inputs, *units(np.uint8, 0.1), transB=turned)

    def test_products_that_give_floats(self):
        for t, each in itertools.product((np.uint8, np.int8), ((), (30,))):
            a, a_scale, a_zero = tensor(np.uint8, 2, 9, 70)
            scale, zero = units(t, 0.01, *each)
            b, bias = numbers(t, 70, 30), fixed(normal(30))
            for weights in b, fixed(b):
                self.check(
                    "MatMulIntegerToFloat",
                    a,
                    weights,
                    a_scale,
                    scale,
                    a_zero,
                    zero,
                    bias,
                )
            self.check(
                "DynamicQuantizeMatMul", normal(2, 9, 70), fixed(b), scale, zero, bias
            )

    def test_scales_come_in_either_order_and_broadcast_as_the_product_does(self):
        """The matrices are square, so that a wrong axis would fit too."""
        a, _, a_zero = tensor(np.uint8, 2, 8, 8)
        b = fixed(numbers(np.int8, 8, 8))
        for first, second in itertools.permutations(((), (8,), (8, 1), (2, 1, 8)), 2):
            scales = (units(np.int8, 0.1, *x)[0] for x in (first, second))
            self.check("MatMulIntegerToFloat", a, b, *scales, a_zero)
        for shape in (), (1, 8), (8, 1), (2, 8, 1):
            scale = units(np.int8, 0.1, *shape)[0]
            self.check("DynamicQuantizeMatMul", normal(2, 8, 8), b, scale)
        self.check(
            "MatMulIntegerToFloat", a, fixed(numbers(np.int8, 2, 8, 8)),
            units(np.int8, 0.1)[0], units(np.int8, 0.1, 2, 1, 8)[0], a_zero,
            units(np.int8, 0.1, 2, 1, 8)[1],
        )  # fmt: skip

    def test_attention(self):
        for each in (), (48,):
            x, x_scale, x_zero = tensor(np.uint8, 2, 5, 16)
            scale, zero = units(np.int8, 0.004, *each)
            weights = fixed(numbers(np.int8, 16, 48)), fixed(normal(48))
            self.check(
                "QAttention",
                x,
                *weights,
                x_scale,
                scale,
                np.int32([5, 3]),
                x_zero,
                zero,
                num_heads=2,
            )

    def test_lstm_is_within_the_rounding_of_its_input(self):
        for each in (2,), (2, 24):
            self.check(
                "DynamicQuantizeLSTM", normal(5, 3, 7),
                fixed(numbers(np.int8, 2, 7, 24)), fixed(numbers(np.int8, 2, 6, 24)),
                fixed(normal(2, 48)), None, None, None, None,
                units(np.int8, 0.005, *each)[0], fixed(np.zeros(each), np.int8),
                units(np.int8, 0.005, *each)[0], fixed(np.zeros(each), np.int8),
                outputs=range(3), hidden_size=6, direction="bidirectional", tolerance=2e-2,
            )  # fmt: skip

    def test_block_weights(self):
        for bits, (k, block) in itertools.product(
            (2, 4, 8), ((96, 32), (70, 16), (300, 128))
        ):
            blocks = -(-k // block)
            weights = (
                fixed(numbers(np.uint8, 20, blocks, block * bits // 8)),
                fixed(normal(20, blocks)),
            )
            packed = fixed(numbers(np.uint8, 20, -(-blocks * bits // 8)))
            for zeros in (
                None,
                packed,
                *([fixed(normal(20, blocks))] if bits == 4 else []),
            ):
                self.check(
                    "MatMulNBits",
                    normal(3, k),
                    *weights,
                    zeros,
                    K=k,
                    N=20,
                    bits=bits,
                    block_size=block,
                )

    def test_block_weights_round_the_input_at_level_4_alone(self):
        for bits, (k, block), level in itertools.product(
            (4, 8), ((256, 32), (270, 16), (300, 128)), (1, 3, 4)
        ):
            blocks = -(-k // block)
            x = normal(2, 3, k)
            x[0, 1, :block] = 0
            self.check(
                "MatMulNBits", x, fixed(numbers(np.uint8, 70, blocks, block * bits // 8)),
                fixed(normal(70, blocks)), fixed(numbers(np.uint8, 70, -(-blocks * bits // 8))),
                K=k, N=70, bits=bits, block_size=block, accuracy_level=level,
            )  # fmt: skip

    def test_block_weights_with_owners_and_a_bias(self):
        """Beside g_idx, ONNX Runtime takes 8 for each zero point that is packed."""
        x, scales, bias = normal(2, 3, 96), normal(20, 3), normal(20)
        weights, zeros = whole(0, 16, 20, 96), whole(0, 16, 20, 4)
        owners = RANDOM.permutation(96) // 32

        def packed(nibbles):
            return fixed(nibbles[:, ::2] | nibbles[:, 1::2] << 4, np.uint8)

        for given, meant in [
            (None, np.full_like(zeros, 8)),
            (packed(zeros), zeros),
            (fixed(zeros[:, :3], np.float32), zeros),
        ]:
            inputs = x, packed(weights), fixed(scales), given
            inputs += fixed(owners, np.int32), fixed(bias)
            sizes = {"K": 96, "N": 20, "block_size": 32}
            (y,) = ours(*build("com.microsoft.MatMulNBits", inputs, [0], 20, sizes))
            real = (weights - meant[:, owners]) * scales[:, owners]
            assert_allclose(y, x @ real.T + bias, 0, 1e-3)

    def test_gathering_from_nibbles(self):
        for kind, (along, axis), has_zeros in itertools.product(
            (TensorProto.INT4, TensorProto.UINT4), ((0, 1), (1, 0), (2, 1)), (0, 1)
        ):
            shape = [20, 35, 3]
            blocks = [-(-x // 16) if i == axis else x for i, x in enumerate(shape)]
            data, zeros = (
                helper.make_tensor("", kind, x, whole(0, 8, *x).ravel())
                for x in (shape, blocks)
            )
            self.check(
                "GatherBlockQuantized", data, np.int32([[2], [-1]]), fixed(normal(*blocks)),
                zeros if has_zeros else None, gather_axis=along, quantize_axis=axis, block_size=16,
            )  # fmt: skip

    def test_gathering_from_blocks(self):
        for bits, has_zeros in itertools.product((2, 4, 8), (False, True)):
            zeros = (
                fixed(numbers(np.uint8, 9, -(-3 * bits // 8))) if has_zeros else None
            )
            self.check(
                "GatherBlockQuantized", fixed(numbers(np.uint8, 9, 48 * bits // 8)),
                np.array([[0, -9, 8], [9, 3, -10]]), fixed(normal(9, 3)), zeros,
                bits=bits, block_size=16,
            )  # fmt: skip


if __name__ == "__main__":
    unittest.main()
