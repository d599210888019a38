"""Lets engines take turns at being timed."""

import sys
from collections.abc import Callable, Mapping
from statistics import median

# Gives milliseconds, or None if the engine cannot run the case.
Turn = Callable[[], float | None]


def take_turns(
    turns: Mapping[str, Turn], rounds: int, title: str | None = None
) -> dict[str, float]:
    """Returns the medians of the engines that never failed.

    With a title, it shows each round's times on stderr.
    """
    times: dict[str, list[float]] = {engine: [] for engine in turns}
    for index in range(rounds):
        # So that a drift in the machine's speed favours nobody.
        for engine in list(times)[:: -1 if index % 2 else 1]:
            if (time := turns[engine]()) is None:
                del times[engine]
            else:
                times[engine].append(time)
        if title:
            latest = (f"{engine} {times[engine][-1]:.2f} ms" for engine in times)
            print(f"{title}: {', '.join(latest)}", file=sys.stderr)
    return {engine: median(values) for engine, values in times.items()}
