"""Convs and pools of signals, images and volumes in sessions, against ONNX Runtime.

Unlike the random models', these have the channels and sizes that get other kernels.
"""

import os
import random
import unittest

import numpy as np
import onnxruntime
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper, numpy_helper

import weldnn

COUNT = 40
FIRST = COUNT * int(os.environ.get("WELDNN_ROUND", "0"))


def draw(seed):
    """A node, its weights, its channels, and the least and the most of each extent."""
    d = random.Random(seed)
    rank, op = (
        d.choice([1, 2, 3]),
        d.choice(["Conv"] * 3 + ["ConvTranspose", "MaxPool", "AveragePool"]),
    )
    kernel = [
        d.choice([1, 2, 3, 3, 3, 5] + [19] * (rank < 3 and i == rank - 1))
        for i in range(rank)
    ]
    strides = [d.choice([1, 1, 1, 2, 4]) for _ in kernel]
    dilations = [d.choice([1, 1, 1, 3]) if op == "Conv" else 1 for _ in kernel]
    pads = [
        d.choice([0, k // 2, d.randrange(k)]) * step
        for k, step in zip(kernel * 2, dilations * 2, strict=True)
    ]
    options = {"kernel_shape": kernel, "strides": strides, "pads": pads}
    groups = d.choice([1, 1, 1, 3, 10])
    inputs = d.choice([1, 2, 4, 8] if groups > 3 else [1, 3, 16, 40])
    outputs = d.choice([1, 2, 4, 8] if groups > 3 else [1, 3, 7, 16, 24])
    weights = []
    if op.startswith("Conv"):
        options |= {"group": groups, "dilations": dilations}
        lead = (
            (groups * outputs, inputs) if op == "Conv" else (groups * inputs, outputs)
        )
        rng = np.random.default_rng(seed)
        for name, shape in ("w", (*lead, *kernel)), ("b", (groups * outputs,)):
            weights.append(
                numpy_helper.from_array(rng.standard_normal(shape, np.float32), name)
            )
    elif op == "AveragePool":
        options["count_include_pad"] = d.randrange(2)
    node = helper.make_node(op, ["x", *(w.name for w in weights)], ["y"], **options)
    least = [2 * k * step for k, step in zip(kernel, dilations, strict=True)]
    if op != "ConvTranspose":
        least = [(k - 1) * step + 1 for k, step in zip(kernel, dilations, strict=True)]
    shapes = [
        [
            d.randint(1, 2),
            groups * inputs,
            *(n + d.randrange([600, 50, 12][rank - 1]) for n in least),
        ]
        for _ in range(2)
    ]
    return node, weights, [*shapes, [1, groups * inputs, *least]]


class Windows(unittest.TestCase):
    def check(self, seed):
        node, weights, shapes = draw(seed)
        is_open = seed % 2 == 0
        declared = [
            f"d{i}" if is_open and i != 1 else n for i, n in enumerate(shapes[0])
        ]
        ports = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
            for name, shape in (("x", declared), ("y", None))
        ]
        graph = helper.make_graph([node], "window", *ports, weights)
        model = helper.make_model(
            graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)]
        ).SerializeToString()
        theirs = onnxruntime.InferenceSession(model)
        one, three = (
            weldnn.InferenceSession(
                model, weldnn.SessionOptions(use_cache=False, intra_op_num_threads=n)
            )
            for n in (1, 3)
        )
        for shape in shapes if is_open else shapes[:1]:
            feed = {"x": np.random.default_rng(seed).standard_normal(shape, np.float32)}
            (actual,), (expected,) = one.run(None, feed), theirs.run(None, feed)
            assert_allclose(
                actual, expected, 0, 4e-5 * np.abs(expected).max(), strict=True
            )
            assert_array_equal(three.run(None, feed)[0], actual)

    def test_seeds(self):
        for seed in range(FIRST, FIRST + COUNT):
            with self.subTest(seed=seed):
                self.check(seed)


if __name__ == "__main__":
    unittest.main()
