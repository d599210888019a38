"""Times compiling in a helper process against compiling in the embedder's own."""

import argparse
import sys
from collections import defaultdict
from statistics import median

from machine import cpu_name
from markdown_table import table
from models import Model, ensure_exported
from process import BenchmarkError, build, run
from turns import each_turn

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

    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for way in each_turn(ways, args.rounds):
        for line in run(turn, model.onnx, args.threads, *ways[way]).splitlines():
            job, milliseconds = line.split("\t")
            times[job][way].append(float(milliseconds))

    rows = []
    for job, by_way in times.items():
        inside, helper = median(by_way[_INSIDE]), median(by_way[_HELPER])
        cells = {_INSIDE: f"{inside:.1f}", _HELPER: f"{helper:.1f}"}
        rows.append({"ms": job, **cells, "ratio": f"{helper / inside:.2f}"})
    print(f"{model} on {args.threads} threads of {cpu_name()}\n")
    print(*table(rows), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError, ValueError) as failure:
        sys.exit(str(failure))
