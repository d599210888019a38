"""Quantizes a converted model with LiteRT's quantizer, in LiteRT's environment.

Usage: python -m quantized.litert_files MODEL FORM    # Prints the file's path.
"""

import sys
from pathlib import Path

from ai_edge_quantizer import quantizer, recipe

from models import Model
from peers.litert import feed_of


def path_of(model: Model, is_dynamic: bool) -> Path:
    folder = model.peer_folder("litert")
    path = folder / ("dynamic.tflite" if is_dynamic else "static.tflite")
    if path.exists():
        return path
    steps = recipe.dynamic_wi8_afp32() if is_dynamic else recipe.static_wi8_ai8()
    tool = quantizer.Quantizer(str(folder / "model.tflite"), steps)
    feeds = {"serving_default": [feed_of(model)]}
    ranges = None if is_dynamic else tool.calibrate(feeds)
    path.write_bytes(tool.quantize(ranges).quantized_model)
    return path


if __name__ == "__main__":
    print(path_of(Model.parse(sys.argv[1], "torchscript"), sys.argv[2] == "dynamic"))
