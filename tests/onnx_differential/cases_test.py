"""Holds sessions against ONNX's node tests, and the small models of known faults."""

import json
import os
import unittest
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from numpy.testing import assert_allclose
from onnx.backend.test.case.node import collect_testcases

import weldnn

SHARED = os.environ.get("WELDNN_SHARED", Path(__file__).parents[3] / "shared")
FAULTS = Path(SHARED, "onnx-faults")

# docs/onnx.md states these.
NODE_TESTS = 2228
RIGHT = 1631

# The starts of the names of those that give other numbers, for the reasons that
# docs/onnx.md has. All but the first do so in ONNX Runtime too.
DIFFERING = {
    "test_attention_4d_causal_fp16_expanded": 1,
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": 1,
    "test_dft_inverse": 2,
    "test_logsoftmax_small_log_probability_float32": 9,
    "test_sce_small_loss_float32": 6,
}

# They need types or quantized operators that docs/onnx.md lists as refused.
REFUSED_FAULTS = (
    "float64_",
    "matmul_nbits_",
    "qdq_",
    "qgemm",
    "qlinear_add",
    "qlinear_global_average_pool",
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


class Cases(unittest.TestCase):
    def test_each_node_test_is_right_or_refused(self):
        with warnings.catch_warnings(action="ignore"):
            cases = collect_testcases()
        verdicts = Counter()
        for case in cases:
            inputs, outputs = (map(as_array, x) for x in case.data_sets[0])
            feed = dict(
                zip((x.name for x in case.model.graph.input), inputs, strict=False)
            )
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
                    known = [x for x in DIFFERING if case.name.startswith(x)]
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
                if name.startswith(REFUSED_FAULTS):
                    self.assertRaises(weldnn.errors.Error, run, model, dict(feed))
                    continue
                expected = np.load(FAULTS / name / "expected.npz")
                outputs = [expected[x.name] for x in onnx.load(model).graph.output]
                expect_close(
                    run(model, dict(feed)), outputs, case["rtol"], case["atol"]
                )


if __name__ == "__main__":
    unittest.main()
