"""Times compiling in a helper process against compiling in the embedder's own."""

import argparse
import sys

from machine import cpu_name
from markdown_table import table
from models import Model, ensure_exported
from process import BenchmarkError, Figures, build, run
from turns import take_figures

_INSIDE, _HELPER = "in process", "in a helper"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="resnet50")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    model = Model.parse(args.model, "torchscript")
    ensure_exported(model)
    turn = build("//tools/benchmark/isolation:turn")
    ways = {_INSIDE: [], _HELPER: [build("//api/sandbox:static_helper")]}

    def measure(way: str) -> Figures:
        lines = run(turn, model.onnx, args.threads, *ways[way]).splitlines()
        return {job: float(ms) for job, ms in (line.split("\t") for line in lines)}

    times = take_figures(measure, ways, args.rounds)
    rows = []
    for job, inside in times[_INSIDE].items():
        helper = times[_HELPER][job]
        cells = {_INSIDE: f"{inside:.1f}", _HELPER: f"{helper:.1f}"}
        rows.append({"ms": job, **cells, "ratio": f"{helper / inside:.2f}"})
    print(f"{model} on {args.threads} threads of {cpu_name()}\n")
    print(*table(rows), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError, ValueError) as failure:
        sys.exit(str(failure))
