"""The model as the oracles get it: in float32, but for where it asks to round.

That is what a float16 model means to WeldNN. The oracles cannot be given the
model itself, since onnx.reference rounds after each node, and ONNX Runtime after
those for which it happens to have a float16 kernel.
"""

import copy

import numpy as np
from elements import F16, F32, code
from onnx import helper

# A few units in the last place of float32.
DISTURBANCE = 2e-6


def widened(dtype):
    return F32 if dtype == F16 else dtype


def cast(source, result, dtype):
    return helper.make_node("Cast", [source], [result], to=code(dtype))


def followed(node, make):
    """The node, and the nodes that `make` puts between it and its first result."""
    result = node.output[0]
    node.output[0] = f"{result}_{node.op_type}"
    return [node, *make(node.output[0], result)]


def widen(draft, node):
    """The nodes that stand for this one."""
    node = copy.deepcopy(node)
    types = [draft.value(name).dtype if name else None for name in node.input]
    if node.op_type == "QuantizeLinear":
        # Its types say in which precision it divides.
        casts = []
        for i, name in enumerate(node.input):
            if types[i] is not None and types[i] == F16:
                node.input[i] = f"{name}_narrow"
                casts.append(cast(name, node.input[i], F16))
        return [*casts, node]
    if draft.value(node.output[0]).dtype != F16:
        return [node]
    if node.op_type == "CastLike":
        node = cast(node.input[0], node.output[0], F16)
    if node.op_type == "DequantizeLinear" and types[1] == F16:
        kept = [item for item in node.attribute if item.name != "output_dtype"]
        node.ClearField("attribute")
        node.attribute.extend(kept)
    # This does nothing unless an attribute has made the result float16.
    return followed(node, lambda source, result: [cast(source, result, F32)])


def twin(draft, rng=None):
    """With `rng`, each float between two nodes is off as rounding might make it."""
    leaves = {
        name: array.astype(widened(array.dtype))
        for name, array in draft.used_leaves().items()
    }

    def disturb(source, result):
        shape = draft.value(result).shape
        factor, term = rng.uniform(-DISTURBANCE, DISTURBANCE, (2, *shape))
        leaves[f"{result}_factor"] = np.asarray(1 + factor, F32)
        leaves[f"{result}_term"] = np.asarray(term / 10, F32)
        return [
            helper.make_node("Mul", [source, f"{result}_factor"], [f"{result}_scaled"]),
            helper.make_node("Add", [f"{result}_scaled", f"{result}_term"], [result]),
        ]

    read = {name for node in draft.nodes for name in node.input}
    nodes = []
    for node in draft.nodes:
        nodes += widen(draft, node)
        result = draft.value(node.output[0])
        if rng and result.name in read and widened(result.dtype) == F32:
            last = nodes.pop()
            last.output[0] = f"{result.name}_exact"
            nodes += [last, *disturb(last.output[0], result.name)]
    outputs = [
        helper.make_tensor_value_info(
            name, code(widened(draft.value(name).dtype)), None
        )
        for name in draft.outputs
    ]
    return draft.model(nodes, leaves, outputs)
