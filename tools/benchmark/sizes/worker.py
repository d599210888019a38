"""Takes one measure of one engine, and prints its figures as JSON.

Usage: python -m sizes.worker MEASURE ENGINE THREADS CASE MODEL [ARGUMENT...]
"""

import itertools
import json
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from accuracy import check_array
from engines import Run, open_engine, open_session
from process import Figures, peak_megabytes
from sizes.cases import CASES, Case, Feed


@dataclass(frozen=True)
class Job:
    engine: str
    threads: int
    case: Case
    model: str

    def open(self, engine: str | None = None, model: str | None = None) -> Run:
        return open_engine(
            engine or self.engine,
            Path(model or self.model),
            self.threads,
            use_cache=True,
        )

    def start(self, model: str | None = None) -> tuple[Run, float]:
        """With the seconds from opening to the first result, at the hint."""
        feed = self.case.feed(*self.case.hint)
        start = time.perf_counter()
        run = self.open(model=model)
        run(feed)
        return run, time.perf_counter() - start


def _seconds(run: Run, feed: Feed) -> float:
    start = time.perf_counter()
    run(feed)
    return time.perf_counter() - start


def changing(job: Job) -> Figures:
    """Seconds to start and for new sizes, and the latter over the same sizes again."""
    feeds = [job.case.feed(*sizes) for sizes in job.case.draw()]
    run, start = job.start()
    new, again = (sum(_seconds(run, feed) for feed in feeds) for _ in range(2))
    return {"start": start, "new": new, "novelty": new / again}


def check(job: Job, weld: str) -> Figures:
    """The largest error of the model and of its .weld file, at all the sizes."""
    peer = job.open("onnxruntime")
    sessions = [
        open_session("weldnn", Path(path), job.threads) for path in (job.model, weld)
    ]
    errors = []
    for sizes in job.case.draw():
        feed = job.case.feed(*sizes)
        expected = peer(feed)
        for session in sessions:
            pairs = zip(session.run(None, feed), expected, strict=True)
            errors += [check_array(a, b, "ONNX Runtime") for a, b in pairs]
    return {"error": max(errors), "compiles": sessions[0]._count_compiles()}


def against_fixed(job: Job, hint: str, quarter: str, fourfold: str) -> Figures:
    """Times over those of the models that are fixed at these sizes."""
    case = job.case
    run, start = job.start()
    fixed, fixed_start = job.start(hint)
    figures = {"compile": start / fixed_start}
    for title, sizes, other in (
        ("hint", case.hint, fixed),
        ("quarter", case.quarter, job.open(model=quarter)),
        ("fourfold", case.fourfold, job.open(model=fourfold)),
    ):
        feed = case.feed(*sizes)
        ratios: list[float] = []
        end = time.perf_counter() + 2
        while len(ratios) < 5 or time.perf_counter() < end:
            # The first of two calls warms the caches and wakes the threads.
            ours, theirs = (
                min(_seconds(x, feed) for _ in range(2)) for x in (run, other)
            )
            ratios.append(ours / theirs)
        figures[title] = median(ratios)
    return figures


def memory(job: Job) -> Figures:
    """The process's peak in MB, after some of 1,000 sizes and after all."""
    assert job.case.many
    sizes = random.Random(0).sample(list(itertools.product(*job.case.many)), 1000)
    run, _ = job.start()
    figures = {}
    for count, each in enumerate(sizes, 1):
        run(job.case.feed(*each))
        if count in (250, 1000):
            figures[str(count)] = peak_megabytes()
    return figures


if __name__ == "__main__":
    measure, engine, threads, case, model, *rest = sys.argv[1:]
    job = Job(engine, int(threads), CASES[case], model)
    print(json.dumps(globals()[measure](job, *rest)))
