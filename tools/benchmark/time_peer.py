"""Prints the median time of a peer in milliseconds, having checked its output.

Usage: time_peer.py PEER NAME[@BATCHxHEIGHTxWIDTH] EXPORTER THREADS
"""

import statistics
import sys
import time

import peers
from accuracy import check_output
from models import Model

_WARM_UP_SECONDS = 0.3
_SECONDS = 1.0
_MIN_RUNS = 5


def _time_runs(infer: peers.Inference, seconds: float, min_runs: int) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < min_runs or time.perf_counter() < end:
        start = time.perf_counter()
        infer()
        times.append(time.perf_counter() - start)
    return times


def main(peer: str, spec: str, exporter: str, threads: str) -> None:
    model = Model.parse(spec, exporter)
    infer = peers.load(peer, model, int(threads))
    check_output(model, infer())
    _time_runs(infer, _WARM_UP_SECONDS, 1)
    print(1000 * statistics.median(_time_runs(infer, _SECONDS, _MIN_RUNS)))


if __name__ == "__main__":
    main(*sys.argv[1:])
