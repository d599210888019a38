"""Calls one engine, prints its times as JSON, and saves its answers.

Usage: python -m stages.worker ENGINE THREADS CASE MODEL ANSWERS.npz
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from engines import open_session
from stages.cases import CASES


def main(engine: str, threads: str, name: str, model: str, answers: str) -> None:
    case = CASES[name]
    feeds = case.feeds(np.random.default_rng(0))
    __import__(engine)
    start = time.perf_counter()
    session = open_session(engine, Path(model), int(threads))
    for port in session.get_inputs():
        for feed in feeds if port.type == "tensor(int32)" else []:
            feed[port.name] = feed[port.name].astype(np.int32)
    results = [session.run(None, feed) for feed in feeds]
    middle = time.perf_counter()
    for feed in feeds:
        session.run(None, feed)
    end = time.perf_counter()
    np.savez(answers, *map(case.answer, results))
    print(json.dumps({"job": middle - start, "call": (end - middle) / len(feeds)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
