"""Times quantized models against ONNX Runtime and OpenVINO."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import environments
import machine
from markdown_table import table
from process import BenchmarkError, run, use_wheel
from turns import each_turn

_ENGINES = ("weldnn", "onnxruntime", "openvino")
_MODELS = ["resnet50:qdq", "resnet50:qoperator", "mobilenet_v2:qdq", "minilm:dynamic"]


def _measure(spec: str, threads: int, rounds: int) -> dict[str, str]:
    name, form = spec.split(":")
    file = run(sys.executable, "-m", "quantized.files", name, form).splitlines()[-1]
    samples: dict[str, list[dict[str, float]]] = {x: [] for x in _ENGINES}
    for engine in each_turn(_ENGINES, rounds):
        python = environments.peer_python(engine)
        try:
            figures = run(python, "-m", "quantized.worker", engine, threads, name, file)
            samples[engine].append(json.loads(figures))
        except BenchmarkError:
            if engine != "openvino":  # It lacks some of ONNX Runtime's operators.
                raise
    call, first, distance = (
        {x: median(each[key] for each in samples[x]) for x in _ENGINES if samples[x]}
        for key in ("call", "first", "distance")
    )
    fastest = min(call[x] for x in call if x != "weldnn")
    return {
        "model": spec,
        "threads": str(threads),
        **{
            f"{x}, ms": f"{call[x] * 1e3:.3g}" if x in call else "fails"
            for x in _ENGINES
        },
        "ratio": f"{call['weldnn'] / fastest:.2f}",
        "to the first result, s": " / ".join(f"{x:.2f}" for x in first.values()),
        "distance from float32": " / ".join(f"{x:.3f}" for x in distance.values()),
    }


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(
        "tools/benchmark/run-quantized", description=__doc__
    )
    parser.add_argument(
        "--models", nargs="+", default=_MODELS, metavar="NAME:FORM",
        help="a form is qdq, qoperator or dynamic",
    )  # fmt: skip
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    use_wheel(scratch / "site")
    rows = [
        _measure(spec, threads, options.rounds)
        for spec in options.models
        for threads in (1, 2)
    ]
    print(machine.cpu_name(), *table(rows), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
