"""The builder, sessions and the stand-in for ONNX Runtime, from Python."""

import importlib
import tempfile
from pathlib import Path

import numpy as np

import weldnn

X = np.array([[-1, 2], [3, -4]], np.float32)


def call(session):
    assert [port.shape for port in session.get_inputs()] == [["rows", 2]]
    (y,) = session.run(None, {"x": X})
    assert y.tolist() == [0, 2, 3, 0]
    try:
        session.run(["y"], {"x": X.reshape(1, 4)})
    except weldnn.errors.InvalidArgument:
        return
    raise AssertionError("a wrong shape was taken")


b = weldnn.GraphBuilder()
x = b.input("x", [b.dim("rows", max=100, hint=4), 2])
graph = b.build({"y": b.reshape(b.relu(x), ["2*rows"])})
call(graph.compile())

with tempfile.TemporaryDirectory() as folder:
    graph.save(f"{folder}/m.weld", targets=["x86-64-v2"], compact=True)
    call(weldnn.InferenceSession(f"{folder}/m.weld"))

stored = Path(__file__).with_name("graph.json")
call(weldnn.Graph.read(stored).compile())

weldnn.install()
onnxruntime = importlib.import_module("onnxruntime")
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
options.max_programs = 2
options.use_cache = False
call(onnxruntime.InferenceSession(stored, options, providers=["CPUExecutionProvider"]))
