"""Records what ONNX Runtime makes of a model that did not come from PyTorch."""

import onnxruntime as ort

from accuracy import Array
from models import Model


def record(model: Model, inputs: dict[str, Array]) -> None:
    options = ort.SessionOptions()
    # Some of its rewrites approximate, and the reference must be the file as it is.
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = ort.InferenceSession(
        str(model.onnx), options, providers=["CPUExecutionProvider"]
    )
    names = [output.name for output in session.get_outputs()]
    model.save_tensors(
        inputs, dict(zip(names, session.run(names, inputs), strict=True))
    )
