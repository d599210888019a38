"""Prints the median time of a peer in milliseconds, having checked its output.

Usage: time_peer.py PEER NAME[@BATCHxHEIGHTxWIDTH] EXPORTER THREADS
"""

import sys

import peers
from models import Model
from stopwatch import median_ms

_SECONDS = 1.0


def main(peer: str, spec: str, exporter: str, threads: str) -> None:
    model = Model.parse(spec, exporter)
    infer = peers.load(peer, model, int(threads))
    model.check(infer())
    print(median_ms(infer, _SECONDS))


if __name__ == "__main__":
    main(*sys.argv[1:])
