"""Runs a drawn model in a session, with its nodes inside branches and loops.

Those change no result, so the oracles get the plain nodes.
"""

import copy
import functools

import numpy as np
import opening
import subject
from elements import F16, I4, U4
from onnx import helper, numpy_helper
from trial import Trial

import weldnn

# They are fed, so that no import can know which way a call goes.
CONTROLS = {"yes": np.array(True), "trips": np.array(2)}


def graph(nodes, inputs, outputs):
    ports = (map(helper.make_empty_tensor_value_info, x) for x in (inputs, outputs))
    return helper.make_graph(nodes, "inner", *map(list, ports))


def in_branch(nodes, outputs):
    branches = {"then_branch": graph(nodes, [], outputs)}
    branches["else_branch"] = graph([], [], ["yes"] * len(outputs))
    return [helper.make_node("If", ["yes"], outputs, **branches)]


def in_loop(nodes, outputs):
    """The results are those of its second trip."""
    stacks = [f"{name}_stack" for name in outputs]
    body = graph(nodes, ["trip", "goes_on"], ["goes_on", *outputs])
    return [
        helper.make_node("Loop", ["trips", ""], stacks, body=body),
        *(helper.make_node("Gather", [f"{x}_stack", "second"], [x]) for x in outputs),
    ]


def with_flow(draft):
    def wrapped(nodes, outputs):
        for _ in range(draft.pick(0, 1, 1, 1, 2)):
            nodes = draft.pick(in_branch, in_loop)(copy.deepcopy(nodes), outputs)
        return nodes

    # Between two stages, float16 would be rounded.
    if {F16, I4, U4} & {value.dtype for value in draft.results.values()}:
        nodes = wrapped(draft.nodes, draft.outputs)
    else:
        parts = (wrapped([x], list(filter(None, x.output))) for x in draft.nodes)
        nodes = [node for part in parts for node in part]
    outputs = list(map(helper.make_empty_tensor_value_info, draft.outputs))
    model, _ = draft.model(nodes, draft.used_leaves(), outputs, draft.names)
    model.graph.initializer.append(numpy_helper.from_array(np.array(1), "second"))
    for name, array in CONTROLS.items():
        code = helper.np_dtype_to_tensor_dtype(array.dtype)
        model.graph.input.append(helper.make_tensor_value_info(name, code, []))
    return model


class FlowTrial(Trial):
    def write(self, draft):
        return with_flow(draft)

    def try_calls(self, draft, sizes, source, folder):
        options = weldnn.SessionOptions(use_cache=False)
        session = functools.cache(lambda: weldnn.InferenceSession(source, options))
        for i, call in enumerate(opening.calls(draft, sizes) if sizes else [draft]):
            run = functools.partial(self.run, session, call, i > 0)
            yield opening.extents(call), *self.try_call(call, run)

    def run(self, session, draft, is_later, is_valid):
        try:
            before = session()._count_compiles()
            outputs = session().run(draft.outputs, draft.feeds() | CONTROLS)
        except weldnn.errors.Error as error:
            raise subject.RefusedError(str(error)) from None
        if is_later and is_valid and 0 not in opening.extents(draft).values():
            has_compiled = session()._count_compiles() > before
            self.served += not has_compiled
            self.recompiled += has_compiled
        return [x.view(np.uint8) if x.dtype == bool else x for x in outputs]
