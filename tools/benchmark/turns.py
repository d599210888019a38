"""Lets engines take turns at being timed."""

import sys
from collections.abc import Callable, Collection, Mapping
from statistics import median

from process import Figures

# Gives milliseconds, or None if the engine cannot run the case.
Turn = Callable[[], float | None]


def _in_order(engines: Collection[str], round_: int) -> list[str]:
    """So that a drift in the machine's speed favours nobody."""
    return list(engines)[:: -1 if round_ % 2 else 1]


def take_figures(
    measure: Callable[[str], Figures], engines: Collection[str], rounds: int
) -> dict[str, Figures]:
    """Returns each engine's median of each figure that `measure` gives for it."""
    samples: dict[str, dict[str, list[float]]] = {engine: {} for engine in engines}
    for index in range(rounds):
        for engine in _in_order(engines, index):
            for name, value in measure(engine).items():
                samples[engine].setdefault(name, []).append(value)
    return {
        engine: {name: median(values) for name, values in own.items()}
        for engine, own in samples.items()
    }


def take_turns(
    turns: Mapping[str, Turn], rounds: int, title: str | None = None
) -> dict[str, float]:
    """Returns the medians of the engines that never failed.

    With a title, it shows each round's times on stderr.
    """
    times: dict[str, list[float]] = {engine: [] for engine in turns}
    for index in range(rounds):
        for engine in _in_order(times, index):
            if (time := turns[engine]()) is None:
                del times[engine]
            else:
                times[engine].append(time)
        if title:
            latest = (f"{engine} {times[engine][-1]:.2f} ms" for engine in times)
            print(f"{title}: {', '.join(latest)}", file=sys.stderr)
    return {engine: median(values) for engine, values in times.items()}
