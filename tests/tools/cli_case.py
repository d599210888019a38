"""Runs the weldnn program as a user would, in a folder with small models."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx.parser

WELDNN = Path(os.environ["WELDNN"]).resolve()

RANDOM = np.random.default_rng(1)
X = RANDOM.standard_normal((4, 24), np.float32)
W = RANDOM.standard_normal((24, 16), np.float32)
GRAPH = {
    "version": 1,
    "inputs": {"x": {"dataType": "float32", "shape": X.shape}},
    "constants": {
        "w": {"dataType": "float32", "shape": W.shape, "data": W.ravel().tolist()}
    },
    "nodes": [
        {"op": "matmul", "args": {"a": "x", "b": "w"}, "outputs": ["product"]},
        {"op": "relu", "args": {"input": "product"}, "outputs": ["head/y"]},
    ],
    "outputs": ["head/y"],
}
ONNX_MODEL = """
    <ir_version: 8, opset_import: ["" : 17]>
    rectify (float[batch, 24] x) => (float[batch, 24] y) { y = Relu(x) }
"""
ONNX_RESHAPE = """
    <ir_version: 8, opset_import: ["" : 17]>
    reshape (float[4, 24] x, int64[2] s) => (float[a, b] y) { y = Reshape(x, s) }
"""


class CliCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é")))
        (self.folder / "m.json").write_text(json.dumps(GRAPH))
        onnx.save(onnx.parser.parse_model(ONNX_MODEL), self.folder / "m.onnx")
        np.save(self.folder / "x.npy", X)
        # It starts elsewhere than in the user's folder, as under `bazel run`.
        self.environment = {
            "BUILD_WORKING_DIRECTORY": str(self.folder),
            "HOME": str(self.folder),
        }

    def weldnn(self, line, status=0, **options):
        result = subprocess.run(
            [WELDNN, *shlex.split(line)],
            env=self.environment,
            text=True,
            check=False,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self.assertEqual(result.returncode, status, f"{line}: {result.stderr}")
        return result

    def save_onnx(self, graph, **weights):
        """As g.onnx."""
        header = '<ir_version: 8, opset_import: ["" : 17]> g '
        model = onnx.parser.parse_model(header + graph)
        for name, array in weights.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        onnx.save(model, self.folder / "g.onnx")

    def report(self, line):
        return json.loads(self.weldnn(f"{line} --json").stdout)

    def assert_fails(self, line, status, message, **options):
        result = self.weldnn(line, status, **options)
        self.assertIn(message, result.stderr)
        self.assertEqual(result.stdout, "")
