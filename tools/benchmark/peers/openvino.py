"""OpenVINO's CPU plugin, at its best settings for latency."""

import sys

from accuracy import Array
from models import Model
from peers import Inference


def load(model: Model, threads: int) -> Inference:
    # Importing OpenVINO imports its converter, which sends an event to Google
    # Analytics through this package. None makes an import fail, which it allows for.
    for name in "openvino_telemetry", "openvino.tools.ovc":
        sys.modules[name] = None  # type: ignore[assignment]
    import openvino

    inputs = model.load_inputs()
    core = openvino.Core()
    graph = core.read_model(model.onnx)
    graph.reshape({name: list(array.shape) for name, array in inputs.items()})
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        # Where the CPU has bfloat16, that is the default.
        "INFERENCE_PRECISION_HINT": "f32",
        # Or it would round activations to 8 bits for compressed weights.
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
        "INFERENCE_NUM_THREADS": threads,
    }
    request = core.compile_model(graph, "CPU", settings).create_infer_request()
    for name, array in inputs.items():
        request.get_tensor(name).data[...] = array
    names = list(model.outputs)

    def infer() -> dict[str, Array]:
        results = request.infer(share_outputs=True)
        return {name: results[name] for name in names}

    return infer
