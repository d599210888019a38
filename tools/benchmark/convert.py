"""Converts one model for one peer, in that peer's environment.

Usage: convert.py PEER NAME[@BATCHxHEIGHTxWIDTH] EXPORTER SOURCE
"""

import importlib
import sys
from pathlib import Path

from models import Model
from process import BenchmarkError


def main(peer: str, spec: str, exporter: str, source: str) -> None:
    model = Model.parse(spec, exporter)
    converter = importlib.import_module(f"converters.{peer}")
    converter.convert(model, Path(source), model.peer_folder(peer))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BenchmarkError as failure:
        sys.exit(str(failure))
