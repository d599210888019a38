"""Times models with control flow or computed sizes against ONNX Runtime."""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import machine
from markdown_table import table
from process import BenchmarkError, Figures, run, run_worker, use_wheel
from stages.cases import CASES
from turns import take_figures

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

    def measure(engine: str) -> Figures:
        words = engine, threads, name, model, scratch / f"{engine}.npz"
        return run_worker(sys.executable, "-m", "stages.worker", *words)

    ours, theirs = take_figures(measure, _ENGINES, rounds).values()
    return {
        "model": name,
        "threads": str(threads),
        "WeldNN, ms": f"{ours['call'] * 1e3:.4g}",
        "ONNX Runtime, ms": f"{theirs['call'] * 1e3:.4g}",
        "ratio": f"{ours['call'] / theirs['call']:.2f}",
        "opening and first calls, s": f"{ours['job']:.2f}",
        "ONNX Runtime's": f"{theirs['job']:.2f}",
        "error": f"{_largest_error(name, scratch):.0e}",
    }


def main() -> None:
    parser = argparse.ArgumentParser("tools/benchmark/run-stages", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    scratch = use_wheel()
    rows = [
        _measure(name, threads, options.rounds, scratch)
        for name in options.models
        for threads in (1, 2)
    ]
    mean = geometric_mean(float(row["ratio"]) for row in rows)
    print(machine.cpu_name(), *table(rows), sep="\n")
    print(f"\nGeometric mean of the ratios: {mean:.2f}")


if __name__ == "__main__":
    main()
