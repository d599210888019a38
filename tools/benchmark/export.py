"""Writes one model as ONNX, with its inputs and the outputs to expect.

Usage: export.py NAME[@BATCHxHEIGHTxWIDTH] EXPORTER [FILE.pt | FILE.pt2]

Given a file, it writes only that: the model as TorchScript or as an exported
program, for the peers whose converters start from PyTorch.
"""

import importlib
import sys
from pathlib import Path

from models import Model
from process import BenchmarkError
from recipes import onnx_file, pytorch


def main(spec: str, exporter: str, file: str | None = None) -> None:
    model = Model.parse(spec, exporter)
    recipe = importlib.import_module(f"recipes.{model.entry.recipe}")
    if file:
        pytorch.save(pytorch.build(recipe.network, model), Path(file))
    elif model.entry.from_pytorch:
        pytorch.export(pytorch.build(recipe.network, model), model)
    else:
        onnx_file.record(model, recipe.write_onnx(model))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BenchmarkError as failure:
        sys.exit(str(failure))
