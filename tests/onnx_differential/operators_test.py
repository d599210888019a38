"""Operators that the random models lack, against ONNX Runtime or NumPy."""

import copy
import itertools
import unittest

import numpy as np
import onnxruntime
from numpy.testing import assert_allclose, assert_array_equal
from onnx import AttributeProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

import weldnn

RANDOM = np.random.default_rng(0)
DEFAULTS = {
    (schema.domain, schema.name): [
        AttributeProto.FromString(x._default_value) for x in schema.attributes.values()
    ]
    for schema in get_all_operator_schema()
    if schema.domain == "com.microsoft"
}


def normal(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def whole(low, high, *shape, dtype=np.int64):
    return RANDOM.integers(low, high, shape).astype(dtype)


def fixed(x, dtype=None):
    """Marks an input as an initializer."""
    return numpy_helper.from_array(np.asarray(x, dtype))


def build(op, inputs, outputs, opset, attributes):
    """A model of one node, all of whose inputs' sizes are open, and its feed."""
    domain, _, name = op.rpartition(".")
    names = [f"x{i}" if x is not None else "" for i, x in enumerate(inputs)]
    feed = {
        k: x for k, x in zip(names, inputs, strict=True) if isinstance(x, np.ndarray)
    }
    weights = []
    for key, x in zip(names, inputs, strict=True):
        if key and key not in feed:
            x.name = key
            weights.append(x)
    results = [f"y{i}" if i in outputs else "" for i in range(max(outputs) + 1)]
    graph = helper.make_graph(
        [helper.make_node(name, names, results, domain=domain, **attributes)],
        "g",
        [
            helper.make_tensor_value_info(
                k, helper.np_dtype_to_tensor_dtype(x.dtype), [None] * x.ndim
            )
            for k, x in feed.items()
        ],
        [helper.make_empty_tensor_value_info(x) for x in results if x],
        weights,
    )
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=imports, ir_version=10), feed


def spellings(model):
    """With contrib nodes, it also comes as ONNX Runtime saves it: with each default."""
    saved = copy.deepcopy(model)
    for node in saved.graph.node:
        given = {x.name for x in node.attribute}
        for attribute in DEFAULTS.get((node.domain, node.op_type), []):
            if attribute.name and attribute.name not in given:
                node.attribute.append(attribute)
    return [model] if saved == model else [model, saved]


def ours(model, feed):
    options = weldnn.SessionOptions(use_cache=False, intra_op_num_threads=2)
    return weldnn.InferenceSession(model.SerializeToString(), options).run(None, feed)


def pairs(model, feed, oracle):
    """Each of our outputs beside the oracle's."""
    expected = oracle(model, feed)
    for spelling in spellings(model):
        yield from zip(ours(spelling, feed), expected, strict=True)


def onnx_runtime(model, feed):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)


def reference(model, feed):
    return ReferenceEvaluator(model).run(None, feed)


class OperatorTest(unittest.TestCase):
    def check(
        self, op, *inputs, outputs=(0,), opset=20, oracle=onnx_runtime, **attributes
    ):
        shapes = [getattr(x, "shape", None) for x in inputs]
        with self.subTest(op, shapes=shapes, **attributes):
            model, feed = build(op, inputs, outputs, opset, attributes)
            for a, e in pairs(model, feed, oracle):
                self.assertEqual((a.shape, a.dtype), (e.shape, e.dtype))
                if a.dtype.kind == "f":
                    assert_allclose(a, e, 0, 2e-5 * np.abs(e).max(initial=0))
                else:
                    assert_array_equal(a, e)


class Standard(OperatorTest):
    def test_dft_of_smooth_and_prime_lengths(self):
        for n, inverse in itertools.product(
            (1, 7, 128, 400, 131, 2 * 257, 4096), (0, 1)
        ):
            x = normal(2, n, 3, 2)
            transform = np.fft.ifft if inverse else np.fft.fft
            z = transform(x[..., 0] + 1j * x[..., 1], axis=1)
            y = np.stack([z.real, z.imag], -1).astype(np.float32)
            self.check("DFT", x, opset=17, inverse=inverse, oracle=lambda *_, y=y: [y])

    def test_dft_of_real_signals_and_back(self):
        for n in 9, 12, 300:
            length = fixed(n, np.int64)
            self.check("DFT", normal(2, 11, 1), length, onesided=1, oracle=reference)
            self.check(
                "DFT", normal(2, 6, 2), length, onesided=1, inverse=1, oracle=reference
            )

    def test_stft(self):
        for n, onesided in (20, 1), (256, 1), (16, 0):
            step = fixed(5, np.int64)
            self.check(
                "STFT", normal(2, 700, 1), step, fixed(normal(n)), onesided=onesided
            )

    def test_mel_weights(self):
        sizes = (fixed(x, np.int64) for x in (20, 256, 16000))
        self.check(
            "MelWeightMatrix", *sizes, fixed(30, np.float32), fixed(7000, np.float32)
        )

    def test_remainders_of_floats_are_exact(self):
        a, b = whole(0, 2**32, 2, 20000, dtype=np.uint32).view(np.float32)
        a = np.concatenate([a, np.repeat(np.float32([0, np.inf, 6, -6]), 4)])
        b = np.concatenate([b, np.tile(np.float32([0, np.inf, 3, -4]), 4)])
        (y,) = ours(*build("Mod", [a, b], [0], 20, {"fmod": 1}))
        with np.errstate(invalid="ignore"):
            assert_array_equal(y, np.fmod(a, b))

    def test_arithmetic_on_integers(self):
        self.check(
            "Pow", np.int32([4, 9, 3, 7, -2]), np.float32([0.5, 0.5, 19, 1.5, 3])
        )
        self.check("Pow", whole(-3, 4, 9, dtype=np.int32), whole(0, 9, 9))
        self.check("MatMul", whole(-9, 9, 2, 3, 4), whole(-9, 9, 4, 5))
        self.check("Einsum", whole(-9, 9, 3, 4), whole(-9, 9, 4, 5), equation="ij,jk")
        self.check("ReduceMean", whole(-99, 99, 3, 7, dtype=np.int32), fixed([1]))

    def test_folding(self):
        for dilations in [1, 1], [2, 1]:
            count = (9 + 1 - 2 * dilations[0] - 1) // 2 + 1
            x = normal(2, 3 * 3 * 4, count * 3)
            self.check(
                "Col2Im", x, np.array([9, 8]), fixed([3, 4]),
                strides=[2, 3], pads=[1, 2, 0, 1], dilations=dilations,
            )  # fmt: skip
        self.check(
            "ConvTranspose", normal(2, 4, 3, 4, 5), fixed(normal(4, 3, 3, 2, 2)), fixed(normal(6)),
            group=2, strides=[2, 1, 2], pads=[1, 0, 1, 0, 1, 0], output_padding=[1, 0, 0],
        )  # fmt: skip

    def test_pools(self):
        for rank, order in itertools.product((1, 2, 3), (0, 1)):
            x = whole(0, 4, 2, 3, *(7, 6, 5)[:rank], dtype=np.float32)
            window = {
                "kernel_shape": [3] * rank,
                "strides": [2] * rank,
                "pads": [1, 0] * rank,
            }
            self.check(
                "MaxPool",
                x,
                outputs=(0, 1),
                storage_order=order,
                ceil_mode=order,
                **window,
            )
            self.check("LpPool", x, p=1 + 2 * order, **window)
        self.check("GlobalLpPool", normal(2, 3, 4, 5), p=3)

    def test_sampling(self):
        grid = 2 * normal(2, 5, 6, 2)
        for padding, corners in itertools.product(
            ("zeros", "border", "reflection"), (0, 1)
        ):
            self.check(
                "GridSample", normal(2, 3, 6, 7), grid,
                mode="cubic", padding_mode=padding, align_corners=corners,
            )  # fmt: skip
        self.check(
            "DeformConv", normal(2, 4, 6, 7), fixed(normal(6, 2, 3, 2)), 2 * normal(2, 24, 3, 6),
            fixed(normal(6)), normal(2, 12, 3, 6),
            group=2, offset_group=2, strides=[2, 1], pads=[1, 0, 1, 1], dilations=[1, 2],
        )  # fmt: skip

    def test_regions(self):
        x = normal(2, 11, 9, 12)
        corners = np.sort(8 * normal(20, 2, 2) + 8, axis=1).reshape(20, 4)
        batches = whole(0, 2, 20)
        for mode, ratio, opset in itertools.product(("avg", "max"), (0, 2), (10, 16)):
            self.check(
                "RoiAlign", x, corners, batches, opset=opset, mode=mode,
                sampling_ratio=ratio, spatial_scale=0.5, output_height=3, output_width=2,
            )  # fmt: skip
        rois = np.column_stack([batches, corners]).astype(np.float32)
        self.check("MaxRoiPool", x, rois, pooled_shape=[3, 2], spatial_scale=0.5)

    def test_suppression(self):
        scores = whole(0, 50, 2, 3, 300, dtype=np.float32)
        for centered in 0, 1:
            limits = fixed([80]), fixed([0.3], np.float32), fixed([5], np.float32)
            boxes = abs(normal(2, 300, 4))
            self.check(
                "NonMaxSuppression", boxes, scores, *limits, center_point_box=centered
            )

    def test_selection(self):
        x = whole(0, 2, 9, 2, 3, dtype=np.float32)
        self.check("NonZero", x)
        self.check("NonZero", np.array(3, np.float32))
        for axis in {}, {"axis": 0}, {"axis": -1}:
            self.check("Compress", x, np.array([True, False, True]), **axis)
            for is_sorted in 0, 1:
                self.check("Unique", x, outputs=range(4), sorted=is_sorted, **axis)
        self.check("TopK", x, np.array([4]), outputs=(0, 1), axis=0, largest=0)

    def test_scatters(self):
        for reduction in "add", "mul", "max", "min":
            indices, updates = whole(-5, 5, 2000, 2), 1 + normal(2000, 2) / 99
            self.check(
                "ScatterElements", normal(5, 3), indices, updates, reduction=reduction
            )
            self.check(
                "ScatterND", normal(5, 2), indices[:, :1], updates, reduction=reduction
            )
        self.check(
            "ScatterElements",
            normal(4, 5, 3),
            whole(0, 5, 3, 1, 2),
            normal(3, 1, 2),
            axis=1,
        )

    def test_padding_with_a_value_that_is_fed(self):
        for x in normal(2, 3), normal(0, 3):
            self.check("Pad", x, np.array([2, 0, 1, 3]), np.array(7, np.float32))

    def test_recurrent_layers_with_lengths(self):
        lengths = np.int32([5, 1, 3, 0])
        for (op, gates, states), direction in itertools.product(
            (("RNN", 1, 1), ("GRU", 3, 1), ("LSTM", 4, 2)), ("reverse", "bidirectional")
        ):
            count = 1 + (direction == "bidirectional")
            shapes = (gates * 6, 3), (gates * 6, 6), (gates * 12,)
            weights = (fixed(normal(count, *x) / 2) for x in shapes)
            starts = (normal(count, 4, 6) for _ in range(states))
            self.check(
                op, normal(5, 4, 3), *weights, lengths, *starts,
                outputs=range(1 + states), hidden_size=6, direction=direction,
            )  # fmt: skip

    def test_recurrent_activations_with_parameters(self):
        self.check(
            "LSTM", normal(4, 2, 3), fixed(normal(1, 20, 3)), fixed(normal(1, 20, 5)),
            hidden_size=5, activations=["HardSigmoid", "LeakyRelu", "ScaledTanh"],
            activation_alpha=[0.3, 0.1, 0.9], activation_beta=[0.4, 1.2],
        )  # fmt: skip

    def test_recurrent_layers_that_webnn_lacks(self):
        layers = ("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3)
        gates = ["HardSigmoid", "Softsign", "Elu", "Sigmoid", "Affine", "Softplus"]
        for (op, count, named), lengths, variant in itertools.product(
            layers, (None, np.int32([5, 1, 3, 0])), range(3)
        ):
            shapes = (count * 6, 3), (count * 6, 6), (count * 12,)
            inputs = [normal(5, 4, 3), *(fixed(normal(2, *x) / 3) for x in shapes)]
            inputs += [lengths, normal(2, 4, 6)]
            more = [{"clip": 0.6}, {}, {}][variant]
            if variant == 1:
                more["activations"] = gates[: 2 * named]
                more["activation_alpha"] = [0.3, 0.7, 0.5]
                more["activation_beta"] = [0.4, 0.1]
            if op == "LSTM":
                inputs += [normal(2, 4, 6), fixed(normal(2, 18))]
                more["input_forget"] = int(variant == 2)
            self.check(
                op, *inputs, outputs=range(2 + (op == "LSTM")),
                hidden_size=6, direction="bidirectional", **more,
            )  # fmt: skip

    def test_a_last_block_that_is_short(self):
        blocks = {"opset": 21, "axis": 1, "block_size": 4, "oracle": reference}
        for dtype in np.uint8, np.int16:
            scale, zero = 1 + normal(2, 3) ** 2, whole(0, 99, 2, 3, dtype=dtype)
            x = whole(0, 255, 2, 9, dtype=dtype)
            self.check("QuantizeLinear", 99 * normal(2, 9), scale, zero, **blocks)
            self.check("DequantizeLinear", x, scale, zero, **blocks)

    def test_integer_convolution_of_a_volume(self):
        x = whole(0, 256, 2, 4, 5, 6, 7, dtype=np.uint8)
        w = fixed(whole(0, 256, 6, 2, 2, 3, 2), np.uint8)
        self.check(
            "ConvInteger", x, w, fixed(7, np.uint8),
            group=2, pads=[1, 0, 1, 0, 1, 1], strides=[2, 1, 2],
        )  # fmt: skip

    def test_interpolation_of_bytes_rounds(self):
        x = whole(0, 256, 1, 2, 5, 6, dtype=np.uint8)
        for mode in "linear", "cubic":
            scales = fixed([1, 1, 2, 0.5], np.float32)
            self.check("Resize", x, None, scales, mode=mode, oracle=reference)

    def test_positions_lengths_and_classes_must_be_in_range(self):
        x = np.float32([[1, 2, 3]])
        cache, update = x.reshape(1, 3, 1), -x[:, :2, None]
        scatter = "TensorScatter", cache, update
        reverse = "ReverseSequence", x.T.copy()
        loss = "NegativeLogLikelihoodLoss", x
        entropy = "SoftmaxCrossEntropyLoss", x
        for (op, *inputs), least, most in [
            (scatter, 0, 1),
            (reverse, 0, 3),
            (loss, -3, 2),
            (entropy, -3, 2),
        ]:
            for n in least, most:
                self.check(op, *inputs, np.int64([n]), opset=24)
            for n in least - 1, most + 1:
                with (
                    self.subTest(op, n=n),
                    self.assertRaisesRegex(weldnn.errors.InvalidArgument, "of range"),
                ):
                    ours(*build(op, [*inputs, np.int64([n])], [0], 24, {}))
        self.check(
            "SoftmaxCrossEntropyLoss", x.repeat(2, 0), np.int64([1, -100]),
            ignore_index=-100,
        )  # fmt: skip
        with self.assertRaisesRegex(weldnn.errors.InvalidArgument, "cache only 2"):
            ours(*build("TensorScatter", [update, cache], [0], 24, {}))

    def test_an_integer_to_the_power_of_a_double(self):
        self.check("Pow", np.int32([2, 3, 16, 2]), np.float64([2, 0.5, 0.5, 5 - 1e-9]))

    def test_a_negative_float_to_a_large_odd_power(self):
        exponents = np.int64([2**24 + 1, 2**24, -(2**30) - 1, 3, 2**25 + 1])
        self.check("Pow", np.float32([-1, -1, -1, -2, 1]), exponents)
        self.check("Pow", np.float16([-1, -1]), np.int32([2049, 2050]))

    def test_random_numbers_with_a_seed(self):
        self.check("RandomNormal", shape=[3, 5], seed=4.0, mean=1.0, scale=2.0)
        self.check("RandomUniformLike", normal(3, 5), seed=4.0, low=-1.0, high=2.0)
        self.check("Multinomial", normal(3, 5), seed=4.0, sample_size=9)


class Fused(OperatorTest):
    def check(self, op, *inputs, **attributes):
        super().check(f"com.microsoft.{op}", *inputs, **attributes)

    def test_gelus(self):
        x, bias = normal(2, 3, 8), fixed(normal(8))
        self.check("Gelu", x)
        self.check("QuickGelu", x)
        self.check("QuickGelu", x, alpha=-0.5)
        self.check("BiasGelu", x, bias)
        self.check("FastGelu", x, bias)

    def test_products(self):
        for name, parameters in ("Clip", [-1.0, 0.5]), ("HardSigmoid", [0.3, 0.4]):
            self.check(
                "FusedConv", normal(1, 2, 5, 5), fixed(normal(3, 2, 3, 3)), fixed(normal(3)),
                normal(1, 3, 3, 3), activation=name, activation_params=parameters,
            )  # fmt: skip
        self.check(
            "FusedGemm", normal(3, 4), normal(5, 4), normal(5),
            transB=1, activation="LeakyRelu", activation_alpha=0.2,
        )  # fmt: skip
        for name, parameters in (
            ("Selu", {"activation_alpha": 1.5, "activation_gamma": 0.7}),
            ("HardSigmoid", {"activation_alpha": 0.3, "activation_beta": 0.4}),
            ("ScaledTanh", {"activation_alpha": 0.3, "activation_beta": 0.4}),
            ("ParametricSoftplus", {"activation_alpha": 0.3, "activation_beta": 0.4}),
            ("ThresholdedRelu", {"activation_alpha": 0.3}),
            ("Elu", {"activation_alpha": 0.3}),
            ("Softsign", {}),
        ):
            self.check(
                "FusedGemm", normal(4, 3), normal(4, 5), normal(5),
                transA=1, alpha=0.5, beta=2.0, activation=name, **parameters,
            )  # fmt: skip
        self.check("FusedMatMul", normal(4), normal(2, 5, 4), transA=1, transB=1)
        for flags in itertools.product((0, 1), repeat=4):
            names = "transA", "transB", "transBatchA", "transBatchB"
            x, y = normal(2, 3, 3, 3, 3)
            self.check(
                "FusedMatMul", x, y, alpha=0.5, **dict(zip(names, flags, strict=True))
            )

    def test_layer_norms(self):
        x, skip = normal(2, 2, 3, 8)
        scale, shift, bias = (fixed(normal(8)) for _ in range(3))
        self.check(
            "SkipLayerNormalization", x, skip[:1], scale, shift, bias, outputs=range(4)
        )
        self.check(
            "SkipSimplifiedLayerNormalization", x, skip, scale, bias, outputs=range(4)
        )
        self.check("SkipLayerNormalization", x, skip[0], scale, None, bias, epsilon=0.1)
        OperatorTest.check(self, "SimplifiedLayerNormalization", x, scale, epsilon=0.1)

    def test_embeddings(self):
        ids, segments, positions = whole(0, 2, 3, 2, 5, dtype=np.int32)
        mask = np.int32([[1, 1, 1, 0, 0], [1] * 5])
        for last in [], [positions]:
            tables = (fixed(normal(*x)) for x in ((9, 8), (7, 8), (2, 8), (8,), (8,)))
            self.check(
                "EmbedLayerNormalization",
                ids,
                segments,
                *tables,
                mask,
                *last,
                outputs=range(3),
            )

    def test_group_norm(self):
        x, scale, shift = normal(2, 3, 4, 6), normal(6), normal(6)
        groups = x.reshape(2, 12, 3, 2)
        mean, variance = (
            groups.mean((1, 3), keepdims=True),
            groups.var((1, 3), keepdims=True),
        )
        y = ((groups - mean) / np.sqrt(variance + 1e-5)).reshape(
            x.shape
        ) * scale + shift
        self.check(
            "GroupNorm", x, scale, shift, groups=3, activation=1,
            oracle=lambda *_: [y / (1 + np.exp(-y))],
        )  # fmt: skip

    def masks(self, keys):
        ends, raw = np.int32([keys, 2]), whole(0, 2, 2, 4, keys, dtype=np.int32)
        raw[..., 0] = 1
        return None, ends, raw[:, 0], raw

    def test_attention(self):
        for past, causal in itertools.product((0, 3), (0, 1)):
            for mask in self.masks(past + 4):
                self.check(
                    "Attention", normal(2, 4, 6), fixed(normal(6, 24)), fixed(normal(24)), mask,
                    normal(2, 2, 2, past, 4) if past else None,
                    None if past else normal(1, 2, 4, 4),
                    outputs=(0, 1), num_heads=2, unidirectional=causal,
                )  # fmt: skip
        self.check(
            "Attention", normal(2, 4, 6), fixed(normal(6, 20)), fixed(normal(20)),
            np.int32([4, 3, 1, 0]), num_heads=2, qkv_hidden_sizes=[4, 4, 12], scale=0.3,
        )  # fmt: skip

    def test_attention_with_wide_weights(self):
        self.check(
            "Attention", normal(1, 2, 2) / 9, fixed(normal(2, 3 * 5120)), fixed(normal(3 * 5120)),
            num_heads=40,
        )  # fmt: skip

    def test_a_switch_is_on_only_at_1(self):
        self.check(
            "MultiHeadAttention", *normal(3, 2, 4, 8), num_heads=2, unidirectional=-1
        )
        self.check(
            "RotaryEmbedding", normal(2, 3, 16), np.array([2]), *normal(2, 9, 4),
            interleaved=2, num_heads=2,
        )  # fmt: skip

    def test_masks_with_a_filter_value(self):
        for mask in self.masks(4)[1:]:
            self.check(
                "MultiHeadAttention", *normal(2, 2, 4, 8), normal(2, 4, 6), fixed(normal(22)), mask,
                num_heads=2, mask_filter_value=-1.5, scale=0.2,
            )  # fmt: skip

    def test_what_is_not_implemented_is_refused_by_name(self):
        x, one = normal(1, 2, 16), np.int32([1])
        group = x, x, x, None, None, one, np.array(2, np.int32)
        heads = {"num_heads": 1}
        groups = {"num_heads": 1, "kv_num_heads": 1}
        bytes_ = np.zeros((1, 1, 2, 16), np.int8)
        rotary = x, np.array([0]), *normal(2, 9, 4)
        conv = normal(1, 1, 3, 3), normal(1, 1, 1, 1)
        for op, inputs, attributes, words in [
            ("Attention", [x, normal(16, 48), *[None] * 4, one], heads, "past_sequence_length"),
            ("Attention", [x, normal(16, 48), normal(50)], heads, r"must be \[48\]"),
            ("Attention", [x, normal(16, 48)], heads | {"do_rotary": 1}, "do_rotary"),
            ("Attention", [x, normal(16, 48)], {"num_heads": 2**62}, "num_heads"),
            ("MultiHeadAttention", [x, x, x, *[None] * 6, one], heads, "cache_indirection"),
            ("MultiHeadAttention", [x, x, x, None, np.int32([2] * 5)], heads, "batch . 2"),
            ("GroupQueryAttention", [*group, *[None] * 5, normal(1)], groups, "k_scale"),
            ("GroupQueryAttention", [*group, *[None] * 9, one], groups, "query_seqlens"),
            ("GroupQueryAttention", [x, x, x, bytes_, bytes_, *group[5:]], groups, "quantized cache"),
            ("GroupQueryAttention", group, groups | {"num_heads": 2**62}, "num_heads"),
            ("RotaryEmbedding", rotary, {"num_heads": 2, "rotary_embedding_dim": 4}, "rotary_embedding_dim"),
            ("GroupQueryAttention", group, groups | {"causal": 2}, "causal=2"),
            ("GroupQueryAttention", group, groups | {"kv_cache_bit_width": 8}, "quantized cache"),
            ("RotaryEmbedding", rotary, {"num_heads": 1}, "heads of 16"),
            ("FusedConv", conv, {"activation": "Relu", "activation_params": [0.1]}, "too many"),
        ]:  # fmt: skip
            with (
                self.subTest(words),
                self.assertRaisesRegex(weldnn.errors.Error, words),
            ):
                ours(*build(f"com.microsoft.{op}", inputs, [0], 20, attributes))

    def test_multi_head_attention(self):
        for past, causal in itertools.product((0, 3), (0, 1)):
            for mask in self.masks(past + 4):
                self.check(
                    "MultiHeadAttention", *normal(3, 2, 4, 8), fixed(normal(24)), mask,
                    normal(2, 2, 4, past + 4), *(normal(2, 2, 2, past, 4) if past else ()),
                    outputs=range(3), num_heads=2, unidirectional=causal,
                )  # fmt: skip
        for keys, causal in itertools.product(
            (normal(2, 2, 7, 8), normal(2, 2, 2, 7, 4)), (0, 1)
        ):
            for queries in 1, 3:
                self.check(
                    "MultiHeadAttention", normal(2, queries, 8), *keys, fixed(normal(24)),
                    num_heads=2, unidirectional=causal,
                )  # fmt: skip

    def test_rotary_embedding(self):
        for x, positions, interleaved in itertools.product(
            (normal(2, 3, 16), normal(2, 2, 3, 8)),
            (np.array([2]), whole(0, 9, 2, 3)),
            (0, 1),
        ):
            for angles, more in (
                (4, {}),
                (2, {"rotary_embedding_dim": 4, "num_heads": 2}),
            ):
                cos, sin = fixed(normal(9, angles)), fixed(normal(9, angles))
                self.check(
                    "RotaryEmbedding",
                    x,
                    positions,
                    cos,
                    sin,
                    interleaved=interleaved,
                    **more,
                )


if __name__ == "__main__":
    unittest.main()
