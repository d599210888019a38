"""Checks the normalization descriptors against oneDNN, and prints our time over its."""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from accuracy import TOLERANCE
from markdown_table import table
from process import BenchmarkError, build, run
from turns import Turn, take_turns

_DRIVER = "//tools/benchmark/primitives:primitives"
_LIBRARY = Path(sys.prefix, "lib/libdnnl.so.3")
_PASSES = ["inference", "training", "backward"]

# For each normalization the batch sizes, and then the channels and side of each
# square image: those of ResNet-50, Stable Diffusion's U-Net and AlexNet.
_SHAPES = {
    "batch": (
        [1, 32],
        [
            *[(64, 112), (64, 56), (128, 56), (256, 56)],
            *[(128, 28), (256, 28), (512, 28)],
            *[(256, 14), (512, 14), (1024, 14), (512, 7), (2048, 7)],
        ],
    ),
    "group": ([2], [(320, 64), (640, 32), (1280, 16), (1280, 8)]),
    "lrn": ([1, 32], [(96, 55), (256, 27)]),
}


@dataclass(frozen=True)
class _Result:
    case: str
    threads: int
    error: float
    implementation: str  # The kernel that oneDNN chose.
    # Medians over the rounds, in milliseconds.
    ours: float
    peer: float

    @property
    def ratio(self) -> float:
        return self.ours / self.peer

    def cells(self) -> dict[str, str]:
        return {
            "case": self.case,
            "threads": str(self.threads),
            "WeldNN ms": f"{self.ours:.4f}",
            "oneDNN ms": f"{self.peer:.4f}",
            "ratio": f"{self.ratio:.2f}",
            "error": f"{self.error:.1e}",
            "oneDNN's kernel": self.implementation,
        }


def _cases(passes: list[str]) -> list[str]:
    return [
        f"{norm}/{pass_}/{layout}/{batch}x{channels}x{side}x{side}"
        for norm, (batches, images) in _SHAPES.items()
        for pass_, layout, batch, (channels, side) in product(
            passes, ["nchw", "nhwc"], batches, images
        )
    ]


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/benchmark/run-normalization", description=__doc__
    )
    add = parser.add_argument
    add(
        "patterns",
        nargs="*",
        type=re.compile,
        metavar="REGEX",
        help="run the cases that match them all; one is batch/backward/nhwc/32x64x56x56",
    )
    add(
        "--passes",
        nargs="+",
        choices=_PASSES,
        default=_PASSES[1:],
        help="default: training backward",
    )
    add("--threads", nargs="+", type=int, default=[1, 2], help="default: 1 2")
    add("--rounds", type=int, default=3, help="turns for each (default: 3)")
    add("--seconds", type=float, default=0.1, help="of each turn (default: 0.1)")
    add("--driver", type=Path, help=f"use this {_DRIVER} binary, and build none")
    args = parser.parse_args()
    if min(args.rounds, *args.threads) < 1:
        parser.error("--rounds and --threads must be positive")
    args.cases = [
        case
        for case in _cases(args.passes)
        if all(pattern.search(case) for pattern in args.patterns)
    ]
    if not args.cases:
        parser.error("no case matches")
    return args


def _measure(
    driver: Path, case: str, threads: int, args: argparse.Namespace
) -> _Result:
    def call(job: str) -> Any:
        return json.loads(run(driver, job, case, threads, args.seconds, _LIBRARY))

    check = call("check")
    if check["error"] > TOLERANCE:
        raise BenchmarkError(f"{case}: the results differ by {check['error']:.1e}")
    turns: dict[str, Turn] = {
        "ours": lambda: call("weldnn")["median_ms"],
        "peer": lambda: call("onednn")["median_ms"],
    }
    times = take_turns(turns, args.rounds)
    return _Result(case, threads, check["error"], check["implementation"], **times)


def _summary(title: str, results: list[_Result]) -> str:
    worst = max(results, key=lambda result: result.ratio)
    mean = geometric_mean(result.ratio for result in results)
    return (
        f"{title} ({len(results)}): geometric mean {mean:.2f},"
        f" worst {worst.ratio:.2f} ({worst.case}, threads={worst.threads})."
    )


def main() -> None:
    args = _parse_arguments()
    driver = args.driver.absolute() if args.driver else build(_DRIVER)
    results = []
    for case, threads in product(args.cases, args.threads):
        results.append(_measure(driver, case, threads, args))
        print(f"{case}, threads={threads}: {results[-1].ratio:.2f}", file=sys.stderr)
    print(*table([result.cells() for result in results]), sep="\n")
    print("\nerror: the largest difference from oneDNN over a result's largest value.")
    print(_summary("WeldNN / oneDNN, all cases", results))
    # A reference kernel is no bar to be measured against.
    if tuned := [result for result in results if "ref" not in result.implementation]:
        print(_summary("Without oneDNN's reference kernels", tuned))


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as failure:
        sys.exit(str(failure))
