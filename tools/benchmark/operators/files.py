"""Where a case's graphs, inputs and expected outputs are kept."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from accuracy import Array, check_output


@dataclass(frozen=True)
class Files:
    case: str

    @property
    def folder(self) -> Path:
        return Path(os.environ["WELDNN_CACHE"], "operators", self.case)

    @property
    def graph(self) -> Path:
        return self.folder / "graph.json"

    @property
    def onnx(self) -> Path:
        return self.folder / "model.onnx"

    @property
    def inputs(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("x*.npy"))}

    @property
    def outputs(self) -> dict[str, Path]:
        """What ONNX Runtime makes of the inputs."""
        return {path.stem: path for path in sorted(self.folder.glob("y*.npy"))}

    def save(self, arrays: dict[str, Array]) -> None:
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def check(self, actual: dict[str, Array]) -> float:
        return max(
            check_output(actual[name], path, "ONNX Runtime")
            for name, path in self.outputs.items()
        )
