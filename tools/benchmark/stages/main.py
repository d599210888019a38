"""Times models with control flow or computed sizes against ONNX Runtime."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

import machine
from markdown_table import table
from process import BenchmarkError, run, use_wheel
from stages.cases import CASES
from turns import each_turn

_ENGINES = ("weldnn", "onnxruntime")


def _largest_error(name: str, scratch: Path) -> float:
    ours, theirs = (np.load(scratch / f"{x}.npz").values() for x in _ENGINES)
    error = max(
        np.abs(a - b).max() / np.abs(b).max() if a.shape == b.shape else np.inf
        for a, b in zip(ours, theirs, strict=True)
    )
    if not error <= CASES[name].tolerance:
        raise BenchmarkError(f"{name} differs from ONNX Runtime by {error:.1e}")
    return float(error)


def _measure(name: str, threads: int, rounds: int, scratch: Path) -> dict[str, str]:
    model = run(sys.executable, "-m", "stages.files", name).splitlines()[-1]
    samples: dict[str, list[dict[str, float]]] = {x: [] for x in _ENGINES}
    for engine in each_turn(_ENGINES, rounds):
        words = engine, threads, name, model, scratch / f"{engine}.npz"
        figures = run(sys.executable, "-m", "stages.worker", *words)
        samples[engine].append(json.loads(figures))
    call, job = (
        [median(each[key] for each in samples[x]) for x in _ENGINES]
        for key in ("call", "job")
    )
    return {
        "model": name,
        "threads": str(threads),
        "WeldNN, ms": f"{call[0] * 1e3:.4g}",
        "ONNX Runtime, ms": f"{call[1] * 1e3:.4g}",
        "ratio": f"{call[0] / call[1]:.2f}",
        "opening and first calls, s": f"{job[0]:.2f}",
        "ONNX Runtime's": f"{job[1]:.2f}",
        "error": f"{_largest_error(name, scratch):.0e}",
    }


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser("tools/benchmark/run-stages", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    use_wheel(scratch / "site")
    rows = [
        _measure(name, threads, options.rounds, scratch)
        for name in options.models
        for threads in (1, 2)
    ]
    mean = geometric_mean(float(row["ratio"]) for row in rows)
    print(machine.cpu_name(), *table(rows), sep="\n")
    print(f"\nGeometric mean of the ratios: {mean:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
