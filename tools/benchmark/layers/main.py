"""Times single layers against ONNX Runtime, and prints the worst."""

import argparse
import itertools
import re
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import onnx

import machine
from accuracy import Array
from engines import open_engine
from layers.cliffs import CLIFFS
from layers.draw import draw_layers
from layers.layer import Layer
from markdown_table import table
from process import BenchmarkError, use_wheel
from stopwatch import median_ms
from turns import take_turns

_SECONDS = 0.03
_TOLERANCE = 1e-4
# A layer above this takes more turns, since noise alone puts some there.
_SUSPECT = 1.05
_WORST = 20


def _check(layer: Layer, ours: list[Array], theirs: list[Array]) -> None:
    a, b = ours[0], theirs[0]
    if a.shape != b.shape or not np.abs(a - b).max() <= _TOLERANCE * max(
        np.abs(b).max(), 1
    ):
        raise BenchmarkError(f"{layer} differs from ONNX Runtime")


def _measure(
    layer: Layer, is_open: bool, threads: int, rounds: int, path: Path
) -> dict[str, float]:
    model, feed = layer.build(is_open)
    onnx.save(model, path)
    ours = open_engine("weldnn", path, threads)
    # On several threads, its updates of one place race.
    _check(layer, ours(feed), open_engine("onnxruntime", path, 1)(feed))

    def time_peer() -> float:
        # Its threads spin for as long as it lives.
        peer = open_engine("onnxruntime", path, threads)
        return median_ms(lambda: peer(feed), _SECONDS)

    turns: dict[str, Callable[[], float]] = {
        "ours": lambda: median_ms(lambda: ours(feed), _SECONDS),
        "peer": time_peer,
    }
    times = take_turns(turns, rounds)
    return (
        take_turns(turns, rounds + 2)
        if times["ours"] > _SUSPECT * times["peer"]
        else times
    )


def _report(
    layers: list[Layer], is_open: bool, threads: int, rounds: int, path: Path
) -> None:
    ratios, rows = [], []
    for layer in layers:
        times = _measure(layer, is_open, threads, rounds, path)
        ratios.append(times["ours"] / times["peer"])
        rows.append({
            "ratio": f"{ratios[-1]:.2f}", "WeldNN, ms": f"{times['ours']:.3g}",
            "ONNX Runtime, ms": f"{times['peer']:.3g}", "layer": str(layer)[:160],
        })  # fmt: skip
        print(*rows[-1].values(), file=sys.stderr, flush=True)
    rows.sort(key=lambda row: -float(row["ratio"]))
    sizes = "Open" if is_open else "Fixed"
    print(
        f"\n{sizes} sizes, threads={threads}: the geometric mean of {len(rows)} is {geometric_mean(ratios):.2f}.\n"
    )
    print(*table(rows[:_WORST]), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("tools/benchmark/run-layers", description=__doc__)
    parser.add_argument(
        "--seed",
        type=int,
        help="draws the layers; without it, they are the known hard ones",
    )
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument(
        "--match",
        type=re.compile,
        default="",
        help="only those whose text has this pattern",
    )
    parser.add_argument(
        "--sizes", nargs="+", choices=["fixed", "open"], default=["fixed", "open"]
    )
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    scratch = use_wheel()
    drawn = (
        CLIFFS
        if options.seed is None
        else itertools.islice(draw_layers(options.seed), options.count)
    )
    layers = [x for x in drawn if options.match.search(str(x))]
    if not layers:
        parser.error("no layer matches")
    print(machine.cpu_name())
    for sizes, threads in itertools.product(options.sizes, options.threads):
        _report(
            layers, sizes == "open", threads, options.rounds, scratch / "layer.onnx"
        )


if __name__ == "__main__":
    main()
