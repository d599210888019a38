"""ONNX Runtime's CPU provider, at its best settings for latency."""

from pathlib import Path

import numpy as np
import onnxruntime as ort

from accuracy import Array
from models import Model
from peers import Inference

_CACHE_LINE = 64


def _options() -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.execution_mode = ort.ExecutionMode.ORT_SEQUENTIAL
    options.add_session_config_entry("session.intra_op.allow_spinning", "1")
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return options


def _open(path: Path, options: ort.SessionOptions) -> ort.InferenceSession:
    return ort.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def open_session(
    path: Path, threads: int, fold_weights: bool = False
) -> ort.InferenceSession:
    options = _options()
    options.intra_op_num_threads = threads
    if fold_weights:
        options.add_session_config_entry("session.disable_quant_qdq", "1")
    return _open(path, options)


def open_together(paths: list[Path], threads: int) -> list[ort.InferenceSession]:
    """On one pool, or an idle session's threads would spin beside a busy one's.

    They must be the only sessions of this process.
    """
    ort.set_global_thread_pool_sizes(threads, 1)
    options = _options()
    options.use_per_session_threads = False
    return [_open(path, options) for path in paths]


def _aligned_copy(array: Array) -> Array:
    """NumPy aligns to 16 bytes only, which would split the peer's vectors."""
    memory = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    copy: Array = np.ndarray(array.shape, array.dtype, memory, start)
    copy[...] = array
    return copy


def bind(
    path: Path,
    threads: int,
    inputs: dict[str, Path],
    outputs: dict[str, Path],
    fold_weights: bool = False,
) -> Inference:
    """Returns a function that runs the model, with results like the given outputs."""
    session = open_session(path, threads, fold_weights)
    # With bound tensors, a run neither allocates nor converts them.
    binding = session.io_binding()
    for name, file in inputs.items():
        binding.bind_cpu_input(name, _aligned_copy(np.load(file)))
    results = {
        name: _aligned_copy(np.zeros_like(np.load(file)))
        for name, file in outputs.items()
    }
    for name, result in results.items():
        binding.bind_ortvalue_output(name, ort.OrtValue.ortvalue_from_numpy(result))

    def infer() -> dict[str, Array]:
        session.run_with_iobinding(binding)
        return results

    return infer


def load(model: Model, threads: int) -> Inference:
    # Its kernel for 8-bit weights either rounds the activations to 8 bits too, or is
    # far slower than widening the weights once.
    return bind(model.onnx, threads, model.inputs, model.outputs, fold_weights=True)
