"""Prints the median time of a peer in milliseconds, having checked its outputs.

Usage: time_peer.py PEER NAME[@BATCHxHEIGHTxWIDTH] EXPORTER THREADS
"""

import sys

import peers
from models import Model
from process import BenchmarkError
from stopwatch import median_ms

_SECONDS = 1.0


def main(peer: str, spec: str, exporter: str, threads: str) -> None:
    model = Model.parse(spec, exporter)
    infer = peers.load(peer, model, int(threads))
    model.check(infer())
    time = median_ms(infer, _SECONDS)
    # An engine that reuses its inputs' memory would have been timed on other data.
    model.check(infer())
    print(time)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BenchmarkError as failure:
        sys.exit(str(failure))
