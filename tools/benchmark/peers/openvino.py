"""OpenVINO's CPU plugin, at its best settings for latency."""

import sys
from pathlib import Path
from typing import Any

from accuracy import Array
from models import Model
from peers import Inference


def new_request(
    path: Path,
    threads: int,
    shapes: dict[str, list[int]] | None = None,
    precision: str = "f32",
) -> Any:
    """With no shapes, the model's open sizes stay open."""
    # Importing OpenVINO imports its converter, which sends an event to Google
    # Analytics through this package. None makes an import fail, which it allows for.
    for name in "openvino_telemetry", "openvino.tools.ovc":
        sys.modules[name] = None  # type: ignore[assignment]
    import openvino

    core = openvino.Core()
    graph = core.read_model(path)
    if shapes:
        graph.reshape(shapes)
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        # Where the CPU has bfloat16, that is the default.
        "INFERENCE_PRECISION_HINT": precision,
        # Or it would round activations to 8 bits for compressed weights.
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
        "INFERENCE_NUM_THREADS": threads,
    }
    return core.compile_model(graph, "CPU", settings).create_infer_request()


def load(model: Model, threads: int) -> Inference:
    inputs = model.load_inputs()
    shapes = {name: list(array.shape) for name, array in inputs.items()}
    request = new_request(model.onnx, threads, shapes)
    for name, array in inputs.items():
        request.get_tensor(name).data[...] = array
    names = list(model.outputs)

    def infer() -> dict[str, Array]:
        results = request.infer(share_outputs=True)
        return {name: results[name] for name in names}

    return infer
