"""From ONNX to an IREE module for this machine's CPU."""

import sys
import tempfile
from pathlib import Path

import onnx
import onnxruntime as ort

from models import Model
from process import run

_TOOLS = Path(sys.prefix, "bin")
# The oldest that IREE's importer supports well.
_OPSET = 17
_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-data-tiling",
    # Only matmuls get data tiling, and convolutions are several times slower without.
    "--iree-global-opt-use-im2col-for-convs",
    # Some of its own kernels exceed the default; peers/iree.py makes the room.
    "--iree-llvmcpu-stack-allocation-limit=1048576",
]


def _write_simplified(model: Model, source: Path, target: Path) -> None:
    """IREE needs known shapes for good code, and folds too little to find them."""
    proto = onnx.load(source)
    if proto.opset_import[0].version < _OPSET:
        proto = onnx.version_converter.convert_version(proto, _OPSET)
    arrays = model.load_inputs()
    for value in proto.graph.input:
        dimensions = value.type.tensor_type.shape.dim
        for dimension, size in zip(dimensions, arrays[value.name].shape, strict=True):
            dimension.dim_value = size
    # This level folds constants and batch norms, and keeps to standard operators.
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    ort.InferenceSession(proto.SerializeToString(), options, ["CPUExecutionProvider"])


def convert(model: Model, source: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        simple, mlir = Path(scratch, "model.onnx"), Path(scratch, "model.mlir")
        _write_simplified(model, source, simple)
        run(_TOOLS / "iree-import-onnx", simple, "-o", mlir)
        run(_TOOLS / "iree-compile", mlir, *_FLAGS, "-o", folder / "model.vmfb")
