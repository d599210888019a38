"""Takes one measure of one engine, and prints its figures as JSON.

Usage: python_worker.py weldnn|onnxruntime MEASURE MODEL...
"""

import importlib
import json
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from process import Figures, peak_megabytes


def _open(path: str, threads: int) -> Any:
    engine = importlib.import_module(sys.argv[1])
    options = engine.SessionOptions()
    options.intra_op_num_threads = threads
    return engine.InferenceSession(path, options)


def _tokens(batch: int, length: int) -> dict[str, Any]:
    ids = np.random.default_rng(0).integers(2000, 30000, (batch, length))
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }


def calls(*paths: str) -> Figures:
    """On models that negate one number in each input: all but nothing to do."""
    times, tensors, count = [], [], 20_000
    for path in paths:
        session = _open(path, 1)
        feed = {x.name: np.ones(1, np.float32) for x in session.get_inputs()}
        timer = timeit.Timer(
            "session.run(None, feed)", globals={"session": session, "feed": feed}
        )
        times.append(min(timer.repeat(5, count)) / count * 1e6)
        tensors.append(2 * len(feed))
    return {
        "a call, µs": times[0],
        "each further tensor, µs": (times[1] - times[0]) / (tensors[1] - tensors[0]),
    }


def _meet_shapes(path: str) -> tuple[float, float]:
    """Seconds from opening to the last of 35 shapes, and for all of them again."""
    feeds = [_tokens(1 + i % 4, 5 + round(123 * i / 34)) for i in range(35)]
    marks = [time.perf_counter()]
    session = _open(path, 2)
    for _ in range(2):
        for feed in feeds:
            session.run(None, feed)
        marks.append(time.perf_counter())
    return marks[1] - marks[0], marks[2] - marks[1]


def shapes(path: str) -> Figures:
    first, second = _meet_shapes(path)
    return {
        "35 new shapes, s": first,
        "the same 35 again, s": second,
        "peak memory, MB": peak_megabytes(),
    }


def shapes_again(path: str) -> Figures:
    return {"35 shapes in a later process, s": _meet_shapes(path)[0]}


def threads(path: str) -> Figures:
    session, feed = _open(path, 1), _tokens(1, 32)
    session.run(None, feed)
    seconds = []
    for count in 1, 2:
        with ThreadPoolExecutor(count) as pool:
            start = time.perf_counter()
            list(pool.map(lambda _: session.run(None, feed), range(120)))
            seconds.append(time.perf_counter() - start)
    return {"throughput of two threads over one": seconds[0] / seconds[1]}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[2]](*sys.argv[3:])))
