"""From ONNX to an IREE module for this machine's CPU."""

import sys
import tempfile
from pathlib import Path

import onnx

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
]


def _write_static(model: Model, source: Path, target: Path) -> None:
    """IREE compiles better code for known shapes, which WeldNN is given too."""
    proto = onnx.load(source)
    arrays = model.load_inputs()
    for value in proto.graph.input:
        dimensions = value.type.tensor_type.shape.dim
        for dimension, size in zip(dimensions, arrays[value.name].shape, strict=True):
            dimension.dim_value = size
    onnx.save(proto, target)


def convert(model: Model, source: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        static, mlir = Path(scratch, "model.onnx"), Path(scratch, "model.mlir")
        _write_static(model, source, static)
        run(_TOOLS / "iree-import-onnx", static, "--opset-version", _OPSET, "-o", mlir)
        run(_TOOLS / "iree-compile", mlir, *_FLAGS, "-o", folder / "model.vmfb")
