"""Times a function in this process."""

import statistics
import time
from collections.abc import Callable

_WARM_UP_SHARE = 0.3
_MIN_RUNS = 5


def _time_runs(work: Callable[[], object], seconds: float, runs: int) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < runs or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times


def median_ms(work: Callable[[], object], seconds: float) -> float:
    _time_runs(work, _WARM_UP_SHARE * seconds, 1)
    return 1000 * statistics.median(_time_runs(work, seconds, _MIN_RUNS))
