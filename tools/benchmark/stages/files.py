"""Gets or makes each case's ONNX file.

Usage: python -m stages.files CASE    # Prints its path.
"""

import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import hf_hub_download

from sizes.files import from_wheel, open_file

_ON_THE_HUB = {
    "piper": (
        "rhasspy/piper-voices",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    ),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
}


def _export_detector(name: str, path: Path) -> None:
    """Its weights are seeded, so its threshold is lowered until it finds boxes."""
    import torch
    from torchvision.models import detection

    torch.manual_seed(0)
    model = (
        detection.ssdlite320_mobilenet_v3_large(
            weights_backbone=None, score_thresh=0.02
        )
        if name == "ssdlite"
        else detection.fasterrcnn_mobilenet_v3_large_320_fpn(
            weights_backbone=None, box_score_thresh=0.012
        )
    )
    # With true batch statistics, its activations neither vanish nor explode.
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        features = model.backbone(torch.rand(2, 3, 320, 320) * 2 - 1)
        if name == "ssdlite":
            model.head(list(features.values()))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(),
            (torch.rand(1, 3, 320, 320),),
            path,
            dynamo=False,
            opset_version=17,
            input_names=["x"],
            dynamic_axes={"x": {2: "height", 3: "width"}},
        )


def _optimize_bert(_name: str, path: Path) -> None:
    from onnxruntime.transformers.optimizer import optimize_model

    source = open_file("minilm", path.parent)
    optimize_model(str(source), "bert", 12, 384).save_model_to_file(str(path))


def path_of(name: str) -> Path:
    if name in _ON_THE_HUB:
        return Path(hf_hub_download(*_ON_THE_HUB[name]))
    if name == "silero-vad":
        return from_wheel("silero-vad==6.3", "silero_vad/data/silero_vad.onnx")
    path = Path(os.environ["WELDNN_CACHE"], "models", "stages", f"{name}.onnx")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make: Callable[[str, Path], None] = (
            _optimize_bert if name == "optimized-bert" else _export_detector
        )
        make(name, path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


if __name__ == "__main__":
    print(path_of(sys.argv[1]))
