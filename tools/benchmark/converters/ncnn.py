"""From TorchScript to ncnn's two files, through pnnx."""

import contextlib
import importlib.metadata
from pathlib import Path

from models import Model
from process import run


def convert(model: Model, source: Path, folder: Path) -> None:
    # Importing the package to find its binary would need PyTorch.
    pnnx = importlib.metadata.distribution("pnnx").locate_file("pnnx/pnnx")
    # It writes several other files, beside the source and where it is started.
    with contextlib.chdir(source.parent):
        run(
            pnnx,
            source,
            f"input={','.join(map(str, model.inputs.values()))}",
            "fp16=0",
            "optlevel=2",
            f"ncnnparam={folder / 'model.param'}",
            f"ncnnbin={folder / 'model.bin'}",
        )
