"""Runs ONNX Runtime and onnx.reference, in a process that may crash."""

import multiprocessing
import warnings

import numpy as np
import onnxruntime
from elements import I4, I8, U4, U8, code
from onnx import helper
from onnx.reference import ReferenceEvaluator

TIME_LIMIT_SECONDS = 30


def onnx_runtime(model, feeds):
    # Its Python interface has no 4-bit arrays.
    for output in model.graph.output:
        tensor = output.type.tensor_type
        if wide := {code(I4): I8, code(U4): U8}.get(tensor.elem_type):
            name, output.name = output.name, f"{output.name}_bytes"
            tensor.elem_type = code(wide)
            cast = helper.make_node("Cast", [name], [output.name], to=code(wide))
            model.graph.node.append(cast)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    )
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    return session.run(None, feeds)


def reference(model, feeds):
    return ReferenceEvaluator(model).run(None, feeds)


ORACLES = {"ONNX Runtime": onnx_runtime, "onnx.reference": reference}


def serve(connection):
    warnings.simplefilter("ignore")
    onnxruntime.set_default_logger_severity(4)
    while True:
        name, model, feeds = connection.recv()
        try:
            answer = [np.asarray(array) for array in ORACLES[name](model, feeds)]
        except Exception as error:  # Each has kinds of its own.
            answer = f"{type(error).__name__}: {error}"
        connection.send(answer)


class Oracles:
    def __init__(self):
        self.start()

    def start(self):
        self.connection, other_end = multiprocessing.Pipe()
        self.process = multiprocessing.Process(
            target=serve, args=[other_end], daemon=True
        )
        self.process.start()
        other_end.close()

    def ask(self, name, model, feeds):
        """The outputs, or a string that says why there are none."""
        self.connection.send((name, model, feeds))
        try:
            if self.connection.poll(TIME_LIMIT_SECONDS):
                return self.connection.recv()
        except EOFError:
            pass
        self.process.kill()
        self.process.join()
        self.start()
        return "it crashed or hung"
