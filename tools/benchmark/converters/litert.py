"""From PyTorch's exported program to a LiteRT flatbuffer."""

from pathlib import Path

import litert_torch
import torch

from models import Model

_IMAGE_RANK = 4


def convert(model: Model, source: Path, folder: Path) -> None:
    module = torch.export.load(source).module()
    inputs = [torch.from_numpy(array) for array in model.load_inputs().values()]
    # LiteRT's convolutions are channels-last, so its users pass images that way.
    images = [i for i, tensor in enumerate(inputs) if tensor.dim() == _IMAGE_RANK]
    if images:
        module = litert_torch.to_channel_last_io(module, args=images)
    for index in images:
        inputs[index] = inputs[index].permute(0, 2, 3, 1).contiguous()
    litert_torch.convert(module, tuple(inputs)).export(str(folder / "model.tflite"))
