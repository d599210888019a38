"""One ONNX operator with its operands, as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from accuracy import Array


@dataclass(frozen=True)
class Operand:
    shape: tuple[int, ...]
    # A letter for each axis that may be open, and "_" for the others.
    names: str = ""
    is_weight: bool = False
    below: int = 0  # If not 0, it holds indices.

    def draw(self, rng: np.random.Generator) -> Array:
        if self.below:
            return rng.integers(0, self.below, self.shape)
        bound = prod(self.shape[1:]) ** -0.5 if self.is_weight else 1
        return (rng.random(self.shape, np.float32) * 2 - 1) * np.float32(bound)

    def __str__(self) -> str:
        return "w" * self.is_weight + "x".join(map(str, self.shape))


def weight(*shape: int) -> Operand:
    return Operand(shape, is_weight=True)


class Layer:
    """A list among the operands is a constant, and None is left out."""

    def __init__(
        self, op: str, *operands: Operand | Sequence[float] | None, **attributes: Any
    ) -> None:
        self.op, self.operands, self.attributes = op, operands, attributes

    def __str__(self) -> str:
        words = [self.op, *(str(x) for x in self.operands if x is not None)]
        words += [f"{name}={value}" for name, value in self.attributes.items()]
        return " ".join(word.replace(" ", "") for word in words)

    def build(self, is_open: bool) -> tuple[onnx.ModelProto, dict[str, Array]]:
        """The model, and what to feed it."""
        rng = np.random.default_rng(0)
        names = [f"x{i}" * (x is not None) for i, x in enumerate(self.operands)]
        inputs, weights, feed = [], [], {}
        for name, x in zip(names, self.operands, strict=True):
            if x is None:
                continue
            if not isinstance(x, Operand):
                array = np.array(x, np.float32 if isinstance(x[0], float) else np.int64)
                weights.append(numpy_helper.from_array(array, name))
            elif x.is_weight:
                weights.append(numpy_helper.from_array(x.draw(rng), name))
            else:
                feed[name] = x.draw(rng)
                letters = (x.names * is_open).ljust(len(x.shape), "_")
                shape = [
                    n if a == "_" else a for n, a in zip(x.shape, letters, strict=True)
                ]
                kind = helper.np_dtype_to_tensor_dtype(feed[name].dtype)
                inputs.append(helper.make_tensor_value_info(name, kind, shape))
        results = ["y", "indices"] if self.op == "TopK" else ["y"]
        node = helper.make_node(self.op, names, results, **self.attributes)
        outputs = [onnx.ValueInfoProto(name=name) for name in results]
        graph = helper.make_graph([node], "layer", inputs, outputs, weights)
        opsets = [helper.make_opsetid("", 21)]
        return helper.make_model(graph, ir_version=10, opset_imports=opsets), feed


def image(batch: int, channels: int, *extents: int) -> Operand:
    return Operand((batch, channels, *extents), "n_" + "dhw"[-len(extents) :])


def conv(
    x: Operand,
    out: int,
    kernel: Sequence[int],
    stride: int = 1,
    dilation: int = 1,
    group: int = 1,
) -> Layer:
    """It is padded to keep its size."""
    options: dict[str, Any] = {"pads": [k // 2 * dilation for k in kernel] * 2}
    for name, value in ("strides", stride), ("dilations", dilation):
        if value > 1:
            options[name] = [value] * len(kernel)
    if group > 1:
        options["group"] = group
    return Layer(
        "Conv", x, weight(out, x.shape[1] // group, *kernel), weight(out), **options
    )


def upconv(x: Operand, out: int, size: int, stride: int) -> Layer:
    rank = len(x.shape) - 2
    window = {"strides": [stride] * rank, "pads": [(size - stride) // 2] * 2 * rank}
    return Layer(
        "ConvTranspose",
        x,
        weight(x.shape[1], out, *[size] * rank),
        weight(out),
        **window,
    )
