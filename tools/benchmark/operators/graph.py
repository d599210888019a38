"""A small graph under WebNN's names, with seeded tensors, and its graph JSON."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from accuracy import Array

_WEIGHTS_FILE = "weights.bin"


@dataclass(frozen=True)
class Tensor:
    """An input or a constant, with values drawn evenly from [low, high)."""

    shape: tuple[int, ...]
    low: float
    high: float
    dtype: str = "float32"
    constant: bool = False
    # No integer repeats along this axis, as a scatter needs for a defined result.
    distinct_axis: int | None = None


@dataclass(init=False)
class Op:
    """An operator with its arguments and options, as in docs/operators.md."""

    name: str
    args: dict[str, Any]

    def __init__(self, name: str, **args: Any) -> None:
        self.name = name
        self.args = args


@dataclass(frozen=True)
class Node:
    """An operator whose operands are names."""

    op: str
    args: dict[str, Any]
    outputs: list[str]


def _draw(tensor: Tensor, random: np.random.Generator) -> Array:
    if (axis := tensor.distinct_axis) is not None:
        shape = list(tensor.shape)
        shape[axis] = int(tensor.high)
        values = random.random(shape).argsort(axis)
        values = values.take(range(tensor.shape[axis]), axis)
        return np.ascontiguousarray(values, tensor.dtype)
    reals = random.uniform(tensor.low, tensor.high, tensor.shape)
    is_float = tensor.dtype.startswith("float")
    return np.asarray(reals if is_float else np.floor(reals), tensor.dtype)


def _result_count(op: Op) -> int:
    if op.name == "split":
        return int(op.args["splits"])
    states = 2 if op.name == "lstm" else 1
    return states + int(op.args.get("returnSequence", False))


def _descriptor(array: Array) -> dict[str, Any]:
    data_type = "uint8" if array.dtype == np.bool_ else array.dtype.name
    return {"dataType": data_type, "shape": array.shape}


class Graph:
    """The nodes under an operator, whose results are the outputs."""

    def __init__(self, root: Op) -> None:
        self.inputs: dict[str, Array] = {}
        self.constants: dict[str, Array] = {}
        self.nodes: list[Node] = []
        self._random = np.random.default_rng(0)
        self.outputs = self._add(root)

    def _add(self, op: Op) -> list[str]:
        args = {key: self._argument(value) for key, value in op.args.items()}
        outputs = [f"y{len(self.nodes)}_{i}" for i in range(_result_count(op))]
        self.nodes.append(Node(op.name, args, outputs))
        return outputs

    def _argument(self, value: Any) -> Any:
        match value:
            case Op():
                return self._add(value)[0]
            case Tensor():
                arrays = self.constants if value.constant else self.inputs
                name = f"{'w' if value.constant else 'x'}{len(arrays)}"
                arrays[name] = _draw(value, self._random)
                return name
            case list():
                return [self._argument(item) for item in value]
        return value

    def write_json(self, path: Path) -> None:
        constants = {}
        with path.with_name(_WEIGHTS_FILE).open("wb") as weights:
            for name, array in self.constants.items():
                place = {"file": _WEIGHTS_FILE, "offset": weights.tell()}
                constants[name] = _descriptor(array) | place
                weights.write(array.tobytes())
        graph = {
            "version": 1,
            "inputs": {name: _descriptor(x) for name, x in self.inputs.items()},
            "constants": constants,
            "nodes": [vars(node) for node in self.nodes],
            "outputs": self.outputs,
        }
        path.write_text(json.dumps(graph, indent=1))
