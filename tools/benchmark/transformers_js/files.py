"""Lays out models as Transformers.js wants them, with a photo and a recording.

Usage: python -m transformers_js.files NAME...
"""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
from huggingface_hub import snapshot_download

from generation.files import folder_of, source_of, tool_path
from process import run
from sizes.files import from_wheel

_SMOLLM2_HEAD_SIZE = 64
_SPEECH = (
    "The train to the coast leaves at seven in the morning, and stops twice on the way. "
    "Bring a warm coat, because the wind is cold near the water, even in summer."
)


def _download(repository: str, models: list[str], path: Path) -> None:
    wanted = ["*.json", *(f"onnx/{name}.onnx" for name in models)]
    snapshot_download(repository, local_dir=path, allow_patterns=wanted)


def _export(repository: str, task: str, path: Path) -> None:
    python = "env", f"PYTHONPATH={tool_path('optimum')}", sys.executable
    run(*python, "-m", "optimum.exporters.onnx", "-m", repository, "--task", task, path)
    (path / "onnx").mkdir()
    (path / "model.onnx").rename(path / "onnx/model.onnx")


def _smollm2_folder(path: Path) -> Path:
    """Gives the place for its model."""
    shutil.copytree(source_of(), path, ignore=shutil.ignore_patterns("*.safetensors"))
    (path / "onnx").mkdir()
    return path / "onnx/model_q4.onnx"


def _quantize_optimum(path: Path) -> None:
    """With the settings of Transformers.js's own conversion."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    model = str(folder_of("optimum") / "model.onnx")
    quantizer = MatMulNBitsQuantizer(model, block_size=32, is_symmetric=True)
    quantizer.process()
    quantizer.model.save_model_to_file(str(_smollm2_folder(path)))


def _copy_genai(path: Path) -> None:
    """The builder leaves the size of a head open, which Transformers.js must know."""
    model = onnx.load(folder_of("genai-int4") / "model.onnx")
    for port in [*model.graph.input, *model.graph.output]:
        if port.name.endswith((".key", ".value")):
            port.type.tensor_type.shape.dim[-1].dim_value = _SMOLLM2_HEAD_SIZE
    onnx.save(model, _smollm2_folder(path))


def _photo(path: Path) -> None:
    path.mkdir()
    shutil.copy(from_wheel("scikit-image==0.25.2", "skimage/data/coffee.png"), path)


def _recording(path: Path) -> None:
    path.mkdir()
    run("flite", "-voice", "slt", "-t", _SPEECH, "-o", path / "speech.wav")


_MAKERS: dict[str, Callable[[Path], None]] = {
    "minilm": partial(
        _download, "Xenova/all-MiniLM-L6-v2", ["model", "model_quantized"]
    ),
    "whisper": partial(
        _download,
        "Xenova/whisper-tiny",
        [
            f"{part}{form}"
            for part in ("encoder_model", "decoder_model_merged")
            for form in ("", "_quantized")
        ],
    ),
    "smollm2-optimum": _quantize_optimum,
    "smollm2-genai": _copy_genai,
    "resnet": partial(_export, "microsoft/resnet-50", "image-classification"),
    "detr": partial(_export, "facebook/detr-resnet-50", "object-detection"),
    "photo": _photo,
    "recording": _recording,
}


def main(names: list[str]) -> None:
    folder = Path(os.environ["WELDNN_CACHE"], "models", "transformers-js")
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        path = folder / name
        if path.exists():
            continue
        part = path.with_suffix(".part")
        shutil.rmtree(part, ignore_errors=True)
        _MAKERS[name](part)
        part.rename(path)


if __name__ == "__main__":
    main(sys.argv[1:])
