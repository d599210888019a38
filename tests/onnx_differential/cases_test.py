"""Holds sessions against ONNX's node tests, and the small models of known faults."""

import functools
import json
import os
import re
import unittest
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from numpy.testing import assert_allclose
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator

import weldnn

SHARED = os.environ.get("WELDNN_SHARED", Path(__file__).parents[3] / "shared")
FAULTS = Path(SHARED, "onnx-faults")

# docs/onnx.md states these.
NODE_TESTS = 2228
RIGHT = 1855
OPERATORS_IN_FLOAT64 = 132

# Patterns for the names of those that give other numbers, for the reasons that
# docs/onnx.md has. All but the first do so in ONNX Runtime too.
DIFFERING = {
    "test_attention_4d_causal_fp16_expanded": 1,
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": 1,
    "test_dft_inverse": 2,
    "test_logsoftmax_small_log_probability_.*_expanded": 12,
}

# For these, `onnx.reference` is no oracle in float64. It takes a step of most in
# float32, and lacks Scatter.
UNFIT_FOR_FLOAT64 = re.compile(
    "attention.*scaled|batchnorm.*training|bernoulli|erf|gelu|group_norm|hardswish"
    "|onehot|rms_norm|scatter_with|" + "|".join(DIFFERING)
)


def run(model, feed):
    options = weldnn.SessionOptions(use_cache=False, intra_op_num_threads=1)
    return weldnn.InferenceSession(model, options).run(None, feed)


def expect_close(actual, expected, rtol, atol):
    for a, e in zip(actual, expected, strict=True):
        e = np.asarray(e)
        assert (a.shape, a.dtype) == (e.shape, e.dtype), (a.shape, a.dtype)
        assert_allclose(a, e, rtol, atol)


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic) else value


@functools.cache
def node_tests():
    """Each with its feed and its outputs."""
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    tests = []
    for case in cases:
        inputs, outputs = (list(map(as_array, x)) for x in case.data_sets[0])
        names = (x.name for x in case.model.graph.input)
        tests.append((case, dict(zip(names, inputs, strict=False)), outputs))
    return tests


def in_float64(case, feed):
    """The same model and feed, with numbers that float32 cannot hold."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    for port in *model.graph.input, *model.graph.output:
        if port.type.tensor_type.elem_type == onnx.TensorProto.FLOAT:
            port.type.tensor_type.elem_type = onnx.TensorProto.DOUBLE
    return model, {
        name: np.asarray(x.astype(np.float64) * (1 - 2**-30))
        if getattr(x, "dtype", None) == np.float32
        else x
        for name, x in feed.items()
    }


class Cases(unittest.TestCase):
    def test_float64_is_computed_as_float64(self):
        right = set()
        for case, feed, _ in node_tests():
            op = case.model.graph.node[0].op_type
            if len(case.model.graph.node) > 1 or UNFIT_FOR_FLOAT64.search(case.name):
                continue
            model, feed = in_float64(case, feed)
            if all(getattr(x, "dtype", None) != np.float64 for x in feed.values()):
                continue
            try:
                onnx.checker.check_model(model, full_check=True)
                actual = run(model.SerializeToString(), feed)
            except (onnx.shape_inference.InferenceError, weldnn.errors.Error):
                continue
            with self.subTest(case.name), warnings.catch_warnings(action="ignore"):
                expected = ReferenceEvaluator(model).run(None, feed)
                expect_close(actual, expected, 1e-11, 1e-13)
                right.add(op)
        self.assertEqual(len(right), OPERATORS_IN_FLOAT64)

    def test_each_node_test_is_right_or_refused(self):
        cases = node_tests()
        verdicts = Counter()
        for case, feed, outputs in cases:
            with self.subTest(case.name):
                try:
                    actual = run(case.model.SerializeToString(), feed)
                except weldnn.errors.Error:
                    continue
                if "bernoulli" in case.name:  # It expects NumPy's random numbers.
                    continue
                try:
                    expect_close(actual, outputs, case.rtol, case.atol)
                    verdicts["right"] += 1
                except AssertionError:
                    known = [x for x in DIFFERING if re.match(x, case.name)]
                    if not known:
                        raise
                    verdicts.update(known)
        self.assertEqual(len(cases), NODE_TESTS)
        self.assertEqual(verdicts, {"right": RIGHT} | DIFFERING)

    @unittest.skipUnless(FAULTS.exists(), f"{FAULTS} is absent")
    def test_known_faults_are_right(self):
        for name, case in json.loads((FAULTS / "cases.json").read_text()).items():
            model, feed = (
                FAULTS / name / "model.onnx",
                np.load(FAULTS / name / "inputs.npz"),
            )
            with self.subTest(name):
                expected = np.load(FAULTS / name / "expected.npz")
                outputs = [expected[x.name] for x in onnx.load(model).graph.output]
                expect_close(
                    run(model, dict(feed)), outputs, case["rtol"], case["atol"]
                )


if __name__ == "__main__":
    unittest.main()
