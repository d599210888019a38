"""Names of models, and where their exported files are kept."""

import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from process import HERE, run

EXPORTERS = ("torchscript", "dynamo")
INPUT_NAME = "input"
OUTPUT_NAME = "output"

_SPEC = re.compile(r"((?:timm/)?\w[\w.]*)(?:@(\d+)x(\d+)x(\d+))?")


@dataclass(frozen=True)
class Model:
    name: str
    batch: int
    height: int
    width: int
    exporter: str

    @staticmethod
    def parse(spec: str, exporter: str) -> "Model":
        match = _SPEC.fullmatch(spec)
        if not match:
            raise ValueError(f"'{spec}' is not NAME or NAME@BATCHxHEIGHTxWIDTH")
        name, batch, height, width = match.groups()
        return Model(
            name, int(batch or 1), int(height or 224), int(width or 224), exporter
        )

    def __str__(self) -> str:
        return f"{self.name}@{self.batch}x{self.height}x{self.width}"

    @property
    def folder(self) -> Path:
        return Path(os.environ["WELDNN_CACHE"], "models", self.exporter, str(self))

    @property
    def onnx(self) -> Path:
        return self.folder / "model.onnx"

    @property
    def input(self) -> Path:
        return self.folder / "input.npy"

    @property
    def output(self) -> Path:
        """What PyTorch makes of the input."""
        return self.folder / "output.npy"


def ensure_exported(model: Model) -> None:
    """Exports the model, unless the same recipe has done so already."""
    script = HERE / "export.py"
    recipe = hashlib.sha256(script.read_bytes() + sys.prefix.encode()).hexdigest()
    stamp = model.folder / "recipe"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print(f"Exporting {model} to {model.folder}", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    # A process of its own, so that PyTorch's threads are gone before any timing.
    run(sys.executable, script, model, model.exporter)
    stamp.write_text(recipe)
