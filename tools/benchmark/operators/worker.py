"""The work of the peer's process, which serves all the cases of a run.

Its session ends with each call, so no thread of its spins during WeldNN's turn.
"""

import sys
from pathlib import Path

import numpy as np

from operators.cases import Case
from operators.files import Files
from operators.graph import Graph
from operators.to_onnx import write_onnx
from peers import onnxruntime
from stamp import Stamp
from stopwatch import median_ms


def ensure_generated(case: Case) -> None:
    """Writes the case's files, unless the same recipe has done so already."""
    names = ["files.py", "graph.py", "to_onnx.py", "worker.py"]
    sources = [Path(__file__).with_name(name) for name in names]
    files = Files(case.name)
    stamp = Stamp.of(files.folder / "recipe", sources, repr([case.op, sys.prefix]))
    if stamp.is_current():
        return
    stamp.clear_folder()
    graph = Graph(case.op)
    graph.write_json(files.graph)
    write_onnx(graph, files.onnx)
    files.save(graph.inputs)
    outputs = onnxruntime.open_session(files.onnx, 1).run(graph.outputs, graph.inputs)
    files.save(dict(zip(graph.outputs, outputs, strict=True)))
    stamp.write()


def time_onnxruntime(files: Files, threads: int, seconds: float) -> float:
    infer = onnxruntime.bind(files.onnx, threads, files.inputs, files.outputs)
    files.check(infer())
    return median_ms(infer, seconds)


def time_copy(files: Files, _threads: int, seconds: float) -> float:
    """Times a plain copy of the case's one input."""
    (path,) = files.inputs.values()
    source = np.load(path)
    target = source.copy()
    return median_ms(lambda: np.copyto(target, source), seconds)
