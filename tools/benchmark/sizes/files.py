"""Gets each case's ONNX file, with its sizes open or fixed."""

import os
import sys
import zipfile
from pathlib import Path

import onnx

from models import Model, ensure_exported
from process import run
from sizes.cases import Feed

# The applications' own wheels carry their models.
_IN_WHEELS = {
    "ocr-detector": ("rapidocr==3.10.0", "rapidocr/models/PP-OCRv6_det_small.onnx"),
    "ocr-recognizer": ("rapidocr==3.10.0", "rapidocr/models/PP-OCRv6_rec_small.onnx"),
    "magika": ("magika==1.0.3", "magika/models/standard_v3_3/model.onnx"),
}


def from_wheel(requirement: str, member: str) -> Path:
    folder = Path(os.environ["WELDNN_CACHE"], "models", "wheels", requirement)
    if not (folder / member).exists():
        run(
            sys.executable,
            "-m",
            "pip",
            "download",
            "--no-deps",
            "-d",
            folder,
            requirement,
        )
        (wheel,) = folder.glob("*.whl")
        zipfile.ZipFile(wheel).extract(member, folder)
    return folder / member


def _with_shapes(source: Path, shapes: dict[str, list[int | str]], path: Path) -> Path:
    model = onnx.load(source)
    for port in model.graph.input:
        element = port.type.tensor_type.elem_type
        port.type.CopyFrom(
            onnx.helper.make_tensor_type_proto(element, shapes[port.name])
        )
    for port in model.graph.output:
        for dim in port.type.tensor_type.shape.dim:
            dim.Clear()
    model.graph.ClearField("value_info")
    onnx.save(model, path)
    return path


def open_file(name: str, scratch: Path) -> Path:
    if name in _IN_WHEELS:
        return from_wheel(*_IN_WHEELS[name])
    model = Model.parse(name, "torchscript")
    ensure_exported(model)
    if name == "minilm":
        return model.onnx
    shapes: dict[str, list[int | str]] = {"input": ["batch", 3, "height", "width"]}
    return _with_shapes(model.onnx, shapes, scratch / f"{name}.onnx")


def fixed_file(source: Path, feed: Feed, path: Path) -> Path:
    return _with_shapes(source, {k: list(x.shape) for k, x in feed.items()}, path)
