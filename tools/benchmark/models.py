"""Names of models, and where their exported files are kept."""

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import catalog
from accuracy import Array, check_output
from process import HERE, BenchmarkError, run
from stamp import Stamp

EXPORTERS = ("torchscript", "dynamo")

_SPEC = re.compile(r"((?:timm/)?\w[\w.-]*)(?:@(\d+)x(\d+)x(\d+))?")


@dataclass(frozen=True)
class Model:
    name: str
    # These three are a classifier's; the named models have fixed shapes.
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
        if batch and name in catalog.NAMED:
            raise ValueError(f"'{name}' comes in one size only")
        return Model(
            name, int(batch or 1), int(height or 224), int(width or 224), exporter
        )

    def __str__(self) -> str:
        if self.name in catalog.NAMED:
            return self.name
        return f"{self.name}@{self.batch}x{self.height}x{self.width}"

    @property
    def entry(self) -> catalog.Entry:
        return catalog.NAMED.get(self.name, catalog.CLASSIFIER)

    @property
    def folder(self) -> Path:
        origin = self.exporter if self.entry.from_pytorch else "onnx"
        return Path(os.environ["WELDNN_CACHE"], "models", origin, str(self))

    @property
    def onnx(self) -> Path:
        return self.folder / "model.onnx"

    def peer_folder(self, peer: str) -> Path:
        """Where it is kept in a peer's own format."""
        return self.folder / peer

    @property
    def file_bytes(self) -> int:
        """With the weights, where those are in a file of their own."""
        return sum(path.stat().st_size for path in self.folder.glob("model.onnx*"))

    @property
    def inputs(self) -> dict[str, Path]:
        """In the order of the graph's inputs."""
        return self._tensors("inputs")

    @property
    def outputs(self) -> dict[str, Path]:
        """What the reference engine makes of the inputs."""
        return self._tensors("outputs")

    def _tensors(self, role: str) -> dict[str, Path]:
        names = json.loads((self.folder / f"{role}.json").read_text())
        return {name: self.folder / f"{name}.npy" for name in names}

    def save_tensors(self, inputs: dict[str, Array], outputs: dict[str, Array]) -> None:
        for name, output in outputs.items():
            if not (np.isfinite(output).all() and output.std() > 0):
                raise BenchmarkError(f"'{name}' of {self} is constant or not finite")
        for role, arrays in ("inputs", inputs), ("outputs", outputs):
            (self.folder / f"{role}.json").write_text(json.dumps(list(arrays)))
            for name, array in arrays.items():
                np.save(self.folder / f"{name}.npy", array)

    def load_inputs(self) -> dict[str, Array]:
        return {name: np.load(path) for name, path in self.inputs.items()}

    def check(self, actual: dict[str, Array]) -> float:
        """Returns the largest error of any output, if it is tolerable."""
        source = "PyTorch" if self.entry.from_pytorch else "ONNX Runtime"
        return max(
            check_output(actual[name], path, source, self.entry.tolerance)
            for name, path in self.outputs.items()
        )


def _stamp(model: Model) -> Stamp:
    recipes = HERE / "recipes"
    shared = ["__init__", "onnx_file", "pytorch", "seeded"]
    sources = [recipes / f"{name}.py" for name in [model.entry.recipe, *shared]]
    return Stamp.of(model.folder / "recipe", [*sources, HERE / "environment.yml"])


def ensure_exported(model: Model) -> None:
    """Exports the model, unless the same recipe has done so already."""
    stamp = _stamp(model)
    if stamp.is_current():
        return
    print(f"Exporting {model} to {model.folder}", file=sys.stderr)
    stamp.clear_folder()
    # A process of its own, so that PyTorch's threads are gone before any timing.
    run(sys.executable, HERE / "export.py", model, model.exporter)
    stamp.write()
