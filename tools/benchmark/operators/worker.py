"""The work of the peer's process, which serves all the cases of a run.

Its session ends with each call, so no thread of its spins during WeldNN's turn.
"""

import hashlib
import shutil
import sys
from pathlib import Path

import numpy as np

from operators.cases import Case
from operators.files import Files
from operators.graph import Graph
from operators.to_onnx import write_onnx
from peers import onnxruntime
from stopwatch import median_ms


def ensure_generated(case: Case) -> None:
    """Writes the case's files, unless the same recipe has done so already."""
    sources = ["files.py", "graph.py", "to_onnx.py", "worker.py"]
    texts = [Path(__file__).with_name(name).read_text() for name in sources]
    recipe = hashlib.sha256(repr([case.op, texts, sys.prefix]).encode()).hexdigest()
    files = Files(case.name)
    stamp = files.folder / "recipe"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    if files.folder.exists():
        shutil.rmtree(files.folder)
    files.folder.mkdir(parents=True)
    graph = Graph(case.op)
    graph.write_json(files.graph)
    write_onnx(graph, files.onnx)
    files.save(graph.inputs)
    outputs = onnxruntime.open_session(files.onnx, 1).run(graph.outputs, graph.inputs)
    files.save(dict(zip(graph.outputs, outputs, strict=True)))
    stamp.write_text(recipe)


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
