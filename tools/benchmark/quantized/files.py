"""Quantizes a model with ONNX Runtime's quantizer.

Usage: python -m quantized.files MODEL FORM    # Prints the file's path.
"""

import sys
from pathlib import Path

import onnx  # It needs a newer libstdc++ than ONNX Runtime would load.
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.quantization.shape_inference import quant_pre_process

from accuracy import Array
from models import Model, ensure_exported
from sizes.files import fixed_file


class _OneFeed:
    """The ranges come from the input that the model is timed on."""

    def __init__(self, feed: dict[str, Array]) -> None:
        self._feeds = iter([feed])

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def _quantize(model: Model, form: str, path: Path) -> None:
    feed = model.load_inputs()
    source = fixed_file(model.onnx, feed, path.with_suffix(".float"))
    signed = quantization.QuantType.QInt8
    if form == "bf16":  # The engines round it themselves.
        source.rename(path)
        return
    if form == "4bit":
        tool = MatMulNBitsQuantizer(
            onnx.load(source), block_size=32, is_symmetric=True, accuracy_level=4
        )
        tool.process()
        onnx.save(tool.model.model, path)
    elif form == "dynamic":
        quantization.quantize_dynamic(source, path, weight_type=signed)
    else:
        quant_pre_process(source, source, skip_symbolic_shape=True)
        formats = quantization.QuantFormat
        quantization.quantize_static(
            source,
            path,
            _OneFeed(feed),
            quant_format=formats.QDQ if form == "qdq" else formats.QOperator,
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=signed,
        )
    source.unlink()


def path_of(model: Model, form: str) -> Path:
    ensure_exported(model)
    path = model.folder / f"{form}.onnx"
    if not path.exists():
        _quantize(model, form, path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


if __name__ == "__main__":
    print(path_of(Model.parse(sys.argv[1], "torchscript"), sys.argv[2]))
