"""LiteRT with XNNPACK, which is behind Chromium's WebNN on the CPU."""

from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from accuracy import Array
from models import Model
from peers import Inference

_IMAGE_RANK = 4


def feed_of(model: Model) -> dict[str, Array]:
    """By the names of the converted model's signature."""
    return {
        f"args_{position}": x.transpose(0, 2, 3, 1) if x.ndim == _IMAGE_RANK else x
        for position, x in enumerate(model.load_inputs().values())
    }


def load(model: Model, threads: int, path: Path | None = None) -> Inference:
    # XNNPACK is the default delegate, and uses float16 only when told to.
    interpreter = Interpreter(
        str(path or model.peer_folder("litert") / "model.tflite"),
        num_threads=threads,
        experimental_default_delegate_latest_features=True,
    )
    interpreter.allocate_tensors()
    # The signature's names tell the order, which the bare tensors need not keep.
    signature = interpreter.get_signature_runner()
    sources, results = signature.get_input_details(), signature.get_output_details()
    del signature  # The interpreter refuses to run while anything refers to it.

    for name, array in feed_of(model).items():
        source = sources[name]
        scale, zero = source["quantization"]
        numbers = np.clip(np.round(array / scale) + zero, -128, 127) if scale else array
        # The converter narrows integers to 32 bits.
        interpreter.set_tensor(source["index"], numbers.astype(source["dtype"], "C"))

    def read(position: int) -> Array:
        result = results[f"output_{position}"]
        scale, zero = result["quantization"]
        array: Array = interpreter.get_tensor(result["index"])
        return (array.astype(np.float32) - zero) * scale if scale else array

    names = list(model.outputs)

    def infer() -> dict[str, Array]:
        interpreter.invoke()
        return {name: read(position) for position, name in enumerate(names)}

    return infer
