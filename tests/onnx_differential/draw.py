"""Makes a model of a seed."""

import draw_elementwise
import draw_image
import draw_movement
import draw_quantization
import draw_reduction
import draw_sequence
import numpy as np
from draft import Draft, MisfitError
from onnx import helper, numpy_helper

FAMILIES = (
    draw_elementwise,
    draw_image,
    draw_movement,
    draw_quantization,
    draw_reduction,
    draw_sequence,
)
MAX_ATTEMPTS = 200


def tickets():
    """Each operator with its drawer: three times if it is listed as "Name*3"."""
    for family in FAMILIES:
        for drawer, names in family.DRAWERS.items():
            for name in names.split():
                op, _, times = name.partition("*")
                yield from [(op, drawer)] * int(times or 1)


TICKETS = list(tickets())
OPERATORS = {op for op, _ in TICKETS}


def draw(seed):
    draft = Draft(seed)
    length = draft.pick(1, 1, 1, 2, 2, 3, 4)
    for _ in range(MAX_ATTEMPTS):
        draft.op, drawer = draft.pick(*TICKETS)
        try:
            drawer(draft)
        except MisfitError:
            continue
        if len(draft.nodes) == length:
            break
    return draft


def as_written(draft):
    """The model as WeldNN gets it, in one of the ways to write the same nodes."""
    nodes = list(draft.nodes)
    leaves = draft.used_leaves()
    outputs = [draft.info(name) for name in draft.outputs]
    for output in outputs if draft.names else ():
        output.type.tensor_type.ClearField("shape")
    form = draft.pick(*["plain"] * 7, "unsorted", "function", "branch")
    functions = []
    if form == "unsorted":
        draft.random.shuffle(nodes)
    elif form == "function":
        signature = (list(leaves), draft.outputs)
        functions = [helper.make_function("my", "F", *signature, nodes, draft.opsets())]
        nodes = [helper.make_node("F", *signature, domain="my")]
    elif form == "branch":
        branch = helper.make_graph(nodes, "branch", [], outputs)
        true = numpy_helper.from_array(np.array(True))
        nodes = [
            helper.make_node("Constant", [], ["condition"], value=true),
            helper.make_node(
                "If",
                ["condition"],
                draft.outputs,
                then_branch=branch,
                else_branch=branch,
            ),
        ]
    model, _ = draft.model(nodes, leaves, outputs, draft.names)
    if functions:
        model.functions.extend(functions)
        model.opset_import.append(helper.make_opsetid("my", 1))
    return model
