"""Runs the weldnn program as a user would, in a folder with small models."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx.numpy_helper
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
# It has three stages, of which the second runs `n` times, and a routine.
LOOP = """(float[4, 24] x, int64 n) => (float[4, 24] y, int64[2, k] places) {
    start = Abs(x)
    y = Loop(n, "", start) <body = b (int64 i, bool go, float[4, 24] a) => (bool more, float[4, 24] z) {
        more = Identity(go)
        z = Tanh(a)
    }>
    last = Neg(y)
    places = NonZero(last)
}"""
# It would end a page's element, a JSON string or a format.
AWKWARD_NAME = "</title></svg><script>alert(1)</script>\"' onload=x &amp; %s \\ 猫"


def awkward_graph():
    """GRAPH, with that name for its output and its labels."""
    graph = json.loads(json.dumps(GRAPH).replace('"head/y"', json.dumps(AWKWARD_NAME)))
    for node in graph["nodes"]:
        node["args"]["label"] = AWKWARD_NAME
    return graph


def chain(ops, shape):
    """A graph in which each operator, with its arguments, reads the one before."""
    return {
        "version": 1,
        "inputs": {"0": {"dataType": "float32", "shape": shape}},
        "nodes": [
            {"op": op, "args": {"input": str(i), **args}, "outputs": [str(i + 1)]}
            for i, (op, args) in enumerate(ops)
        ],
        "outputs": [str(len(ops))],
    }


class CliCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é")))
        self.save("m.json", GRAPH)
        self.save_onnx(
            "(float[batch, 24] x) => (float[batch, 24] y) { y = Relu(x) }", "m.onnx"
        )
        np.save(self.folder / "x.npy", X)
        # It starts elsewhere than in the user's folder, as under `bazel run`.
        self.environment = {
            "BUILD_WORKING_DIRECTORY": str(self.folder),
            "HOME": str(self.folder),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", ""),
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

    def start(self, line, **options):
        return subprocess.Popen(
            [WELDNN, *line.split()], env=self.environment, **options
        )

    def save(self, name, graph):
        (self.folder / name).write_text(json.dumps(graph))

    def save_onnx(self, graph, name="g.onnx", opset=17, **weights):
        header = f'<ir_version: 11, opset_import: ["" : {opset}]> g '
        model = onnx.parser.parse_model(header + graph)
        for key, array in weights.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, key))
        onnx.save(model, self.folder / name)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def report(self, line):
        return json.loads(self.weldnn(f"{line} --json").stdout)

    def assert_fails(self, line, status, message, **options):
        result = self.weldnn(line, status, **options)
        self.assertIn(message, result.stderr)
        self.assertEqual(result.stdout, "")
