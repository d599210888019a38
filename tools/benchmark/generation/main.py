"""Times a prompt of 512 tokens and 96 more, against ONNX Runtime and its GenAI."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import machine
from generation.files import FORMS, folder_of, tool_path
from markdown_table import table
from process import BenchmarkError, run, use_wheel
from turns import each_turn

_MAX_LOSS_DIFFERENCE = 0.01
# Of SmolLM2-135M, midway through the 96 tokens.
_CACHE_BYTES = 30 * 2 * 3 * 560 * 64 * 4


def _measure(form: str, rounds: int, limits: machine.Limits) -> dict[str, str]:
    folder = folder_of(form)
    engines = ["weldnn", "onnxruntime"] + ["onnxruntime-genai"] * (form != "optimum")
    samples: dict[str, list[dict[str, float]]] = {x: [] for x in engines}
    for engine in each_turn(engines, rounds):
        words = "-m", "generation.worker", engine, limits.threads, folder
        samples[engine].append(json.loads(run(sys.executable, *words)))

    def figures(key: str) -> list[float]:
        return [
            median(x[key] for x in each) for each in samples.values() if key in each[0]
        ]

    def cell(key: str, unit: float = 1) -> str:
        return " / ".join(f"{x * unit:.4g}" for x in figures(key))

    ours, theirs = figures("loss")
    if not abs(ours / theirs - 1) <= _MAX_LOSS_DIFFERENCE:
        raise BenchmarkError(f"{form} has a loss of {ours}, not {theirs}")
    # Each file holds the embeddings once, or a second time as the last product.
    weights = sum(x.stat().st_size for x in folder.glob("model.onnx*"))
    weights -= 49152 * 576 * 4 * (form == "optimum")
    rate = (weights + _CACHE_BYTES) / figures("token")[0] / 1e9
    return {
        "file": form,
        "prompt, ms": cell("prompt", 1e3),
        "token, ms": cell("token", 1e3),
        "share of the bandwidth": f"{rate / limits.read_gbps:.0%}",
        "loss": cell("loss"),
        "ready, s": cell("ready"),
        "peak, MB": cell("megabytes"),
    }


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(
        "tools/benchmark/run-generation", description=__doc__
    )
    parser.add_argument("--files", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    use_wheel(scratch / "site")
    os.environ["PYTHONPATH"] += f":{tool_path('genai')}"
    (limits,) = machine.measure_limits([options.threads])
    rows = [_measure(form, options.rounds, limits) for form in options.files]
    print(f"{machine.cpu_name()}, which reads {limits.read_gbps:.1f} GB/s")
    print("WeldNN / ONNX Runtime / ONNX Runtime GenAI", *table(rows), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
