"""What tools/benchmark/run-python runs: each measure for each engine, in turns."""

import sys
import tempfile
from pathlib import Path

import onnx.parser

import machine
from markdown_table import table
from models import Model, ensure_exported
from process import HERE, Figures, run_worker, use_wheel
from turns import take_figures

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


def main() -> None:
    scratch = use_wheel()
    minilm = Model.parse("minilm", "torchscript")
    ensure_exported(minilm)
    jobs = [
        ("calls", *(_write_negations(n, scratch / f"{n}.onnx") for n in (1, 9))),
        ("shapes", minilm.onnx),
        ("shapes_again", minilm.onnx),
        ("threads", minilm.onnx),
    ]

    def measure(engine: str) -> Figures:
        cache = f"WELDNN_CACHE={tempfile.mkdtemp(dir=scratch)}"
        worker = "env", cache, sys.executable, HERE / "python_worker.py", engine
        return {k: x for job in jobs for k, x in run_worker(*worker, *job).items()}

    ours, theirs = take_figures(measure, _ENGINES, _ROUNDS).values()
    rows = [
        {
            "": title,
            "WeldNN": f"{ours[title]:.2f}",
            "ONNX Runtime": f"{theirs[title]:.2f}",
            "ratio": f"{ours[title] / theirs[title]:.2f}",
        }
        for title in ours
    ]
    print(machine.cpu_name(), *table(rows), sep="\n")


if __name__ == "__main__":
    main()
