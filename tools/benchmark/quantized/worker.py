"""Times one engine on one file, and prints its figures as JSON.

Usage: python -m quantized.worker ENGINE THREADS MODEL FORM FILE
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from engines import Run, open_engine
from models import Model

_SECONDS = 1.5


def _open(engine: str, threads: int, model: Model, form: str, path: Path) -> Run:
    if engine != "litert":
        precision = "bf16" if form == "bf16" else "f32"
        return open_engine(engine, path, threads, precision=precision)
    from peers import litert

    infer = litert.load(model, threads, path)
    return lambda _: list(infer().values())


def main(engine: str, threads: str, name: str, form: str, file: str) -> None:
    model = Model.parse(name, "torchscript")
    feed = model.load_inputs()
    exact = np.load(next(iter(model.outputs.values())))
    start = time.perf_counter()
    run = _open(engine, int(threads), model, form, Path(file))
    distance = np.linalg.norm(run(feed)[0] - exact) / np.linalg.norm(exact)
    times = [time.perf_counter()]
    while times[-1] - times[0] < _SECONDS:
        run(feed)
        times.append(time.perf_counter())
    figures = {
        "first": times[0] - start,
        "call": median(np.diff(times)),
        "distance": float(distance),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
