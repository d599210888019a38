"""What tools/benchmark/run-python runs: each measure for each engine, in turns."""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

import onnx.parser

import machine
from markdown_table import table
from models import Model, ensure_exported
from process import HERE, run, use_wheel

_ROUNDS = 3
_ENGINES = ("weldnn", "onnxruntime")


def _write_negations(count: int, path: Path) -> Path:
    inputs, outputs = (
        ", ".join(f"float[1] {letter}{i}" for i in range(count)) for letter in "xy"
    )
    nodes = " ".join(f"y{i} = Neg(x{i})" for i in range(count))
    header = '<ir_version: 8, opset_import: ["" : 18]>'
    onnx.save(
        onnx.parser.parse_model(f"{header} g ({inputs}) => ({outputs}) {{ {nodes} }}"),
        path,
    )
    return path


def main(scratch: Path) -> None:
    use_wheel(scratch / "site")
    minilm = Model.parse("minilm", "torchscript")
    ensure_exported(minilm)
    jobs = [
        ("calls", *(_write_negations(n, scratch / f"{n}.onnx") for n in (1, 9))),
        ("shapes", minilm.onnx),
        ("shapes_again", minilm.onnx),
        ("threads", minilm.onnx),
    ]
    samples: dict[str, dict[str, list[float]]] = {}
    for turn in range(_ROUNDS):
        os.environ["WELDNN_CACHE"] = str(scratch / f"cache{turn}")
        for job in jobs:
            for engine in _ENGINES:
                printed = run(sys.executable, HERE / "python_worker.py", engine, *job)
                for title, value in json.loads(printed).items():
                    samples.setdefault(title, {}).setdefault(engine, []).append(value)
    rows = []
    for title, values in samples.items():
        ours, theirs = (statistics.median(values[engine]) for engine in _ENGINES)
        rows.append(
            {
                "": title,
                "WeldNN": f"{ours:.2f}",
                "ONNX Runtime": f"{theirs:.2f}",
                "ratio": f"{ours / theirs:.2f}",
            }
        )
    print(machine.cpu_name(), *table(rows), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
