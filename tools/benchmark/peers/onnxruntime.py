"""ONNX Runtime's CPU provider, at its best settings for latency."""

import numpy as np
import onnxruntime as ort

from accuracy import Array
from models import INPUT_NAME, OUTPUT_NAME, Model
from peers import Inference


def load(model: Model, threads: int) -> Inference:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.execution_mode = ort.ExecutionMode.ORT_SEQUENTIAL
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "1")
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    session = ort.InferenceSession(
        str(model.onnx), options, providers=["CPUExecutionProvider"]
    )

    # With bound tensors, a run neither allocates nor converts them.
    output: Array = np.zeros_like(np.load(model.output))
    binding = session.io_binding()
    binding.bind_cpu_input(INPUT_NAME, np.load(model.input))
    binding.bind_ortvalue_output(OUTPUT_NAME, ort.OrtValue.ortvalue_from_numpy(output))

    def infer() -> Array:
        session.run_with_iobinding(binding)
        return output

    return infer
