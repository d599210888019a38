#!/usr/bin/env python3
"""Checks that what makes ONNX models right costs them no fusion and no memory."""

import itertools
import unittest

import numpy as np
from cli_case import CliCase


class OnnxKernelsTest(CliCase):
    def inspect(self, graph, **weights):
        self.save_onnx(graph, opset=24, **weights)
        return self.report("inspect g.onnx")

    def test_attention_stores_no_scores_whatever_its_masks(self):
        masks = {
            "": "",
            "bool[48,48] m": "m",
            "float[2,1,1,48] m": "m",
            "int64[2] n": '"", "", "", n',
            "bool[2,1,48,48] m, int64[2] n": 'm, "", "", n',
        }
        for (inputs, names), (kind, causal) in itertools.product(
            masks.items(), [("float", 0), ("float", 1), ("float16", 1)]
        ):
            with self.subTest(inputs=inputs, kind=kind, causal=causal):
                heads = f"{kind}[2,4,48,16]"
                inputs = ", ".join(filter(None, [f"{heads} q, {heads} k", inputs]))
                names = ", ".join(filter(None, ["q, k, k", names]))
                kernels = self.inspect(
                    f"({inputs}) => ({heads} y)"
                    f"{{ y = Attention <is_causal = {causal}> ({names}) }}"
                )["kernels"]
                kinds = [kernel["kind"] for kernel in kernels]
                self.assertEqual(kinds.count("attention"), 1, kinds)
                self.assertNotIn("tiled", kinds)

    def test_large_float16_weights_stay_narrow(self):
        weights = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float16)
        for body in [
            "y = MatMul(x, w)",
            "t = Transpose(w) y = MatMul(x, t)",
            "t = Mul(w, half) y = Gemm <transB = 1> (x, t)",
            "t = Gather(w, i) y = Add(x, t)",
        ]:
            with self.subTest(body):
                report = self.inspect(
                    f"(float16[4,256] x, int64[4] i) => (float16[4,256] y) {{ {body} }}",
                    w=weights,
                    half=np.array(0.5, np.float16),
                )
                self.assertAlmostEqual(
                    report["constant_bytes"], weights.nbytes, delta=weights.nbytes / 10
                )
                self.assertLess(report["workspace_bytes"], weights.nbytes)

    def test_large_float16_recurrent_weights_stay_narrow(self):
        weights = np.random.default_rng(0).normal(size=(1, 512, 128)).astype(np.float16)
        report = self.inspect(
            "(float16[3,1,128] x) => (float16[3,1,1,128] y)"
            "{ y = LSTM <hidden_size = 128> (x, w, r) }",
            w=weights,
            r=-weights,
        )
        self.assertLess(report["constant_bytes"], 2.1 * weights.nbytes)
        self.assertLess(report["workspace_bytes"], weights.nbytes)


if __name__ == "__main__":
    unittest.main()
