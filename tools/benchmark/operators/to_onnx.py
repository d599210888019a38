"""Writes a graph as ONNX, each operator as the one node that exporters use.

Only the options that the cases use are translated. Any other would show as a
difference between the outputs.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from accuracy import Array
from operators.graph import Graph, Node

_OPSET = 21

# The rest differ only in their first letter.
_NAMES = {
    "averagePool2d": "AveragePool",
    "conv2d": "Conv",
    "convTranspose2d": "ConvTranspose",
    "cumulativeSum": "CumSum",
    "gru": "GRU",
    "lstm": "LSTM",
    "matmul": "MatMul",
    "maxPool2d": "MaxPool",
    "resample2d": "Resize",
}

# The name of a value, or the value of a new constant.
Operand = str | Array
Arguments = tuple[list[Operand], dict[str, Any]]


def _integers(values: Any) -> Array:
    return np.array(values, np.int64)


def _window(args: dict[str, Any]) -> dict[str, Any]:
    top, bottom, left, right = args.get("padding", [0] * 4)
    return {"pads": [top, left, bottom, right], "strides": args.get("strides", [1, 1])}


def _recurrent(node: Node, constants: dict[str, Array]) -> Arguments:
    args = node.args
    both = args.get("direction") == "both"
    attributes = {
        "hidden_size": args["hiddenSize"],
        "direction": "bidirectional" if both else "forward",
    }
    if node.op == "gru":
        attributes["linear_before_reset"] = 1
    bias = np.hstack([constants[args["bias"]], constants[args["recurrentBias"]]])
    return [args["input"], args["weight"], args["recurrentWeight"], bias], attributes


def _arguments(node: Node, graph: Graph) -> Arguments:
    args = node.args
    # The cases list operands in ONNX's order.
    known = {*graph.inputs, *graph.constants, *(n.outputs[0] for n in graph.nodes)}
    operands: list[Operand] = [
        value for value in args.values() if isinstance(value, str) and value in known
    ]
    axis = {"axis": args["axis"]} if "axis" in args else {}
    match node.op:
        case "argMax":
            return operands, axis | {"keepdims": 0}
        case "averagePool2d" | "maxPool2d":
            return operands, _window(args) | {"kernel_shape": args["windowDimensions"]}
        case "cast":
            to = helper.np_dtype_to_tensor_dtype(np.dtype(args["dataType"]))
            return operands, {"to": to}
        case "concat":
            return args["inputs"], axis
        case "conv2d" | "convTranspose2d":
            return operands, _window(args) | {"group": args.get("groups", 1)}
        case "cumulativeSum":
            return [*operands, _integers(args["axis"])], {}
        case "dequantizeLinear" | "quantizeLinear":
            scalars = [
                graph.constants[args[k]].squeeze() for k in ("scale", "zeroPoint")
            ]
            return [args["input"], *scalars], {}
        case "expand":
            return [*operands, _integers(args["newShape"])], {}
        case "gemm":
            return operands, {"transB": int(args.get("bTranspose", False))}
        case "gru" | "lstm":
            return _recurrent(node, graph.constants)
        case "layerNormalization":
            return operands, {"axis": args["axes"][0]}
        case "pad":
            pads = _integers(args["beginningPadding"] + args["endingPadding"])
            return [*operands, pads], {}
        case "reduceMax" | "reduceMean" | "reduceSum":
            return [*operands, _integers(args["axes"])], {"keepdims": 0}
        case "resample2d":
            scales = np.array([1, 1, *args["scales"]], np.float32)
            if args["mode"] == "linear":
                return [*operands, "", scales], {"mode": "linear"}
            # What PyTorch exports. At whole scales it picks WebNN's pixels.
            rule = {
                "coordinate_transformation_mode": "asymmetric",
                "nearest_mode": "floor",
            }
            return [*operands, "", scales], rule
        case "slice":
            starts = _integers(args["starts"])
            return [*operands, starts, starts + args["sizes"]], {}
        case "split":
            return operands, axis | {"num_outputs": args["splits"]}
        case "tile":
            return [*operands, _integers(args["repetitions"])], {}
        case "transpose":
            return operands, {"perm": args["permutation"]}
    return operands, axis


def write_onnx(graph: Graph, path: Path) -> None:
    constants = dict(graph.constants)

    def name(operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        fresh = f"w{len(constants)}"
        constants[fresh] = operand
        return fresh

    nodes = []
    for node in graph.nodes:
        operands, attributes = _arguments(node, graph)
        outputs = node.outputs
        if node.args.get("returnSequence"):
            outputs = [outputs[-1], *outputs[:-1]]
        op = _NAMES.get(node.op, node.op[0].upper() + node.op[1:])
        names = [name(operand) for operand in operands]
        nodes.append(helper.make_node(op, names, outputs, **attributes))

    used = {operand for node in nodes for operand in node.input}
    inputs = [
        helper.make_tensor_value_info(
            key, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
        )
        for key, x in graph.inputs.items()
    ]
    body = helper.make_graph(
        nodes,
        path.parent.name,
        inputs,
        [helper.make_empty_tensor_value_info(key) for key in graph.outputs],
        [
            numpy_helper.from_array(w, key)
            for key, w in constants.items()
            if key in used
        ],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    onnx.save(helper.make_model_gen_version(body, opset_imports=opsets), path)
