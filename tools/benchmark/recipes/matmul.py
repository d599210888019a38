"""One row times a square matrix, which is as fast as its weights can be read."""

from typing import NoReturn

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.helper import (
    make_graph,
    make_model,
    make_node,
    make_opsetid,
    make_tensor_value_info,
)

from accuracy import Array
from models import Model
from process import BenchmarkError

_SIZE = 4096
_BLOCK = 32
_OPSET = 21
_IR_VERSION = 10
_CONTRIB = "com.microsoft"

_Graph = tuple[list[onnx.NodeProto], dict[str, Array]]


def _product() -> onnx.NodeProto:
    return make_node("MatMul", ["input", "weights"], ["output"])


def _float32(weights: Array) -> _Graph:
    return [_product()], {"weights": weights}


def _float16(weights: Array) -> _Graph:
    widen = make_node("Cast", ["stored"], ["weights"], to=TensorProto.FLOAT)
    return [widen, _product()], {"stored": weights.astype(np.float16)}


def _int8(weights: Array) -> _Graph:
    scales = np.abs(weights).max(axis=0) / 127
    stored = np.rint(weights / scales).astype(np.int8)
    widen = make_node("DequantizeLinear", ["stored", "scales"], ["weights"], axis=1)
    return [widen, _product()], {"stored": stored, "scales": scales}


def _int4(weights: Array) -> _Graph:
    blocks = weights.T.reshape(_SIZE, -1, _BLOCK)
    scales = np.abs(blocks).max(axis=2, keepdims=True) / 7
    # Without zero points, MatMulNBits takes 8 for zero.
    codes = (np.rint(blocks / scales) + 8).astype(np.uint8)
    stored = codes[..., 0::2] | codes[..., 1::2] << 4
    product = make_node(
        "MatMulNBits",
        ["input", "stored", "scales"],
        ["output"],
        domain=_CONTRIB,
        K=_SIZE,
        N=_SIZE,
        bits=4,
        block_size=_BLOCK,
    )
    return [product], {"stored": stored, "scales": scales[..., 0]}


_FORMATS = {"float32": _float32, "float16": _float16, "int8": _int8, "int4": _int4}


def write_onnx(model: Model) -> dict[str, Array]:
    random = np.random.default_rng(0)
    weights = random.standard_normal((_SIZE, _SIZE), np.float32) / _SIZE**0.5
    nodes, constants = _FORMATS[model.name.removeprefix("matmul-")](weights)
    graph = make_graph(
        nodes,
        model.name,
        [make_tensor_value_info("input", TensorProto.FLOAT, [1, _SIZE])],
        [make_tensor_value_info("output", TensorProto.FLOAT, [1, _SIZE])],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [make_opsetid("", _OPSET)]
    if any(node.domain == _CONTRIB for node in nodes):
        opsets.append(make_opsetid(_CONTRIB, 1))
    onnx.save(
        make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION), model.onnx
    )
    return {"input": random.standard_normal((1, _SIZE), np.float32)}


def network(model: Model) -> NoReturn:
    raise BenchmarkError(f"{model} exists only as ONNX")
